import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CompilerHost, frontMatterOf } from '../../dsl';
import { FEATURES } from '../../features';
import { compilerHost } from '../../project/flows';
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

/** A flow in the docs may call any other that has a name, and those of the library. */
const inDocs = Object.fromEntries(blocks.map(({ text }) => [frontMatterOf(text).name, text]));
const library = compilerHost({ cwd: ROOT, homePath: process.env.TENUTO_TEST_ROOT!, features: FEATURES });
const named: CompilerHost = {
  flow: (name, caller) => (name in inDocs ? withFlows(inDocs) : library).flow!(name, caller),
};

test.each(blocks)('the flow at $place has no problem', ({ text }) => {
  expect(problemsOf(text, named)).toEqual([]);
});
