import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { frontMatterOf } from '../../dsl';
import { problemsOf, withFlows } from './support';

const ROOT = join(__dirname, '../..');

const pages = [
  'README.md',
  'library/syntax.md',
  ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
].filter((page) => page.endsWith('.md') && existsSync(join(ROOT, page)));

const blocks = pages.flatMap((page) => {
  const markdown = readFileSync(join(ROOT, page), 'utf8');
  return [...markdown.matchAll(/^( *)```flow\n(.*?)^\1```$/gms)].map(
    ({ index, 1: indent, 2: text = '' }) => ({
      place: `${page}:${markdown.slice(0, index).split('\n').length}`,
      text: text.replace(new RegExp(`^${indent}`, 'gm'), ''),
    }),
  );
});

/** A flow in the docs may call any other that has a name. */
const named = withFlows(Object.fromEntries(blocks.map(({ text }) => [frontMatterOf(text).name, text])));

test.each(blocks)('the flow at $place has no problem', ({ text }) => {
  expect(problemsOf(text, named)).toEqual([]);
});
