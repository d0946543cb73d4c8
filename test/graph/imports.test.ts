import { projectOf } from './support';

const json = JSON.stringify;

test.each([
  ['plain', (text: string) => text],
  ['with a BOM and CRLF', (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('tsconfig paths, workspaces and go.mod lead to the sources: %s', async (_, saved) => {
  const files = {
    'package.json': json({ workspaces: ['packages/*'] }),
    'base.json': '{\n// A comment.\n"compilerOptions": { "paths": { "@/*": ["./app/*"] }, },\n}',
    'app/tsconfig.json': json({ extends: '../base.json' }),
    'app/package.json': json({ imports: { '#own/*': './own/*.js' } }),
    'app/main.ts': ['@/parts', '#own/a', '@shop/core', '@shop/core/tax', 'react', 'fs', './data.json']
      .map((module) => `import '${module}';\n`)
      .join(''),
    'app/parts/index.ts': '',
    'app/own/a.ts': '',
    'app/data.json': '{}',
    'packages/core/package.json': json({
      name: '@shop/core',
      exports: { '.': { types: './dist/index.d.ts' }, './*': './dist/parts/*.js' },
    }),
    'packages/core/src/index.ts': '',
    'packages/core/src/parts/tax.ts': '',
    'fixtures/react/package.json': json({ name: 'react' }),
    'fixtures/react/index.js': '',
    'go/go.mod': 'module shop\n\nreplace other.org/tax => ../tax\n',
    'go/main.go': 'package main\nimport "other.org/tax"\n',
    'tax/tax.go': 'package tax\n',
  };
  const { imports } = projectOf(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, saved(text)])),
  );
  expect(await imports('app/main.ts')).toEqual([
    'app/parts/index.ts',
    'app/own/a.ts',
    'packages/core/src/index.ts',
    'packages/core/src/parts/tax.ts',
    'app/data.json',
  ]);
  expect(await imports('main.go')).toEqual(['tax/tax.go']);
});

test('an include that only the build could find is a guess', async () => {
  const { imports } = projectOf({ 'vendor/zip/zip.h': '', 'src/main.c': '#include "zip.h"' });
  expect(await imports('main.c')).toEqual(['vendor/zip/zip.h?']);
});

test('broken manifests, half-written code and cycles do not stop the graph', async () => {
  const { imports, callers } = projectOf({
    'package.json': json({ workspaces: ['', '[', '!'], dependencies: 3 }),
    'tsconfig.json': json({ extends: './tsconfig.json', include: ['', '*['], references: [{ path: '.' }] }),
    'Cargo.toml': '[package',
    'pnpm-workspace.yaml': 'packages: [',
    'a.ts': `export * from './b'; export class A extends B {} import { B, lost } from './b';
      export function run() { lost(); new A().go(); }\nfunction half( {`,
    'b.ts': `export * from './a'; import { A, run } from './a'; export class B extends A {} run();`,
    'lib.rs': 'mod one; use self::x as x;',
    'one.rs': '#[path = "lib.rs"] mod back; use crate::y;',
  });
  expect(await imports('a.ts')).toEqual(['b.ts']);
  expect(await callers('run')).toEqual(['b.ts']);
});
