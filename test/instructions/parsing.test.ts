import { matching, splitGlobs } from '../../activities/instructions/globs';
import { Markdown, readImports } from '../../activities/instructions/markdown';
import { withArguments } from '../../activities/instructions/skill-arguments';

describe('imports', () => {
  test.each([
    ['@AGENTS.md', ['AGENTS.md']],
    ['- git: @docs/git.md and **@b.md**', ['docs/git.md', 'b.md']],
    ['@a.md#part @with\\ space.md @a.md', ['a.md', 'with space.md']],
    ['me@example.com (@a.md)', []],
    ['`@a.md` and ``x ` @b.md``', []],
    ['```\n@a.md\n```\n\n~~~\n@b.md\n~~~\n\n    @c.md', []],
    ['1. Run:\n\n   ```sh\n   npm i @a.md\n   ```', []],
    ['<!--\n@a.md\n--> @b.md', ['b.md']],
  ])('%j imports %j', (text, imports) => {
    expect(readImports(text).imports).toEqual(imports);
  });

  test('a comment is left out, unless it is in code or within a line', () => {
    const kept = '```\n<!-- code -->\n```\nOne <!-- inline --> line';
    expect(readImports(`<!-- for\n\nmaintainers -->\n${kept}`).text).toBe(kept);
  });

  test.each(['>', '[', '*a ', '`a`` ', '<!--', '- '])('a full file of %j is read', (piece) => {
    expect(readImports(`@a.md\n\n${piece.repeat(100_000 / piece.length)}`).imports).toEqual(['a.md']);
  });
});

describe('rules', () => {
  test.each([
    ['paths:\n  - "src/**"\n  - lib/*.{ts,tsx}', ['src/**', 'lib/*.{ts,tsx}']],
    ['paths: src/**, *.{a,b}', ['src/**', '*.{a,b}']],
    ['paths: **/*.ts', ['**/*.ts']],
    ['about: a: b\npaths:\n- **/*.ts\n- "x"\nother: y', ['**/*.ts', 'x']],
    ['paths: [a, "b"] # two', ['a', 'b']],
    ['paths:', []],
  ])('%j has the globs %j', (frontMatter, globs) => {
    expect(splitGlobs(new Markdown(`---\n${frontMatter}\n---\nText`).values('paths'))).toEqual(globs);
  });

  test.each([
    [['*.{ts,tsx}'], 'src/deep/a.tsx', true],
    [['src'], 'src/deep/a.ts', true],
    [['./src/**/*.ts'], 'src/a.ts', true],
    [['src/*.ts'], 'src/deep/a.ts', false],
    [['src/**'], 'lib/src/a.ts', false],
    [['app/(auth)/**'], 'app/(auth)/page.tsx', true],
    [['**/*.yml'], '.github/ci.yml', true],
    [['src/**', '!*.test.ts'], 'src/a.test.ts', false],
    [['photos [2024/**', '/', '*.md'], 'a.md', true],
  ])('%j for %s: %s', (globs, path, fits) => {
    expect(matching([{ globs, paths: [path] }]).length > 0).toBe(fits);
  });

  test('a glob that would take years to fail counts as a match', () => {
    expect(matching([{ globs: [`${'*a'.repeat(20)}*b`], paths: ['a'.repeat(200)] }])).toHaveLength(1);
  });
});

test.each([
  ['$ARGUMENTS | $0 | $ARGUMENTS[1] | $9', '"a b" c', '"a b" c | a b | c | $9'],
  ['$first $third $other \\$1 \\$other', 'a b', 'a  $other $1 \\$other'],
  ['$ARGUMENTS in ${DIR}, ${HOME}', '$0 ${DIR} $&', '$0 ${DIR} $& in /skill, ${HOME}'],
  ['It costs $5', 'a', 'It costs $5\n\nARGUMENTS: a'],
  ['Go', '', 'Go'],
])('the skill %j with %j', (body, args, text) => {
  expect(
    withArguments(body, { args, names: ['first', 'second', 'third'], variables: { DIR: '/skill' } }),
  ).toBe(text);
});
