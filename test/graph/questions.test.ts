import { execFileSync } from 'node:child_process';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { answersText } from '../../features/search/graph';
import { projectOf } from './support';

const CLI = join(__dirname, '..', '..', 'dist', 'cli', 'main.js');

const SHOP = {
  'src/tax.ts': 'export function tax() {}\nexport function round() {}',
  'src/cart.ts': `import { tax } from './tax';\nexport class Cart {\n  total() { tax(); }\n  get() {}\n}`,
  'src/shop.ts': `import { Cart } from './cart';\nexport function pay() { new Cart().total(); }`,
  'src/loose.js': 'export function sum(thing) { thing.total(); thing.get(); }',
  'src/far.js': `import { sum } from './loose';\nexport function far() { sum(); }`,
};

test('impact goes from symbol to symbol, or from file to file, with the sure and the near first', async () => {
  const { impact } = projectOf(SHOP);
  const sure = ['src/cart.ts:Cart.total', 'src/shop.ts:pay'];
  expect(await impact('tax')).toEqual([...sure, 'src/loose.js:sum?', 'src/far.js:far?']);
  expect(await impact('tax', { depth: 1 })).toEqual(['src/cart.ts:Cart.total']);
  expect(await impact('round')).toEqual([]);
  expect(await impact('src/tax.ts')).toEqual(['src/cart.ts', 'src/shop.ts']);
  expect(await impact('src/cart.ts')).toEqual(['src/shop.ts', 'src/loose.js?']);
});

test('the text marks guesses, and counts the calls that are too vague for one', async () => {
  const { source } = projectOf(SHOP);
  const text = async (name: string, limit?: number) =>
    answersText(await source.ask('callers', name), { limit });
  expect(await text('total')).toBe(
    'src/cart.ts:Cart.total (line 3): 2 calls, 1 guessed\n  src/shop.ts:2 pay\n  src/loose.js:1 sum (guess)',
  );
  expect(await text('total', 1)).toMatch(/pay\n {2}… and 1 more$/);
  expect(await text('get')).toContain('Not shown: 1 call of some `get` on a value of unknown type.');
});

test('a guess prefers the class that the value is named after, and none is made for a library’s value', async () => {
  const { callees } = projectOf({
    'kinds.js': 'export class ShoppingCart { add() {} click() {} }\nexport class Order { add() {} }',
    'helpers.js': `export * from 'testing-library';`,
    'use.js': `import { mouse } from './helpers';\nfunction use(cart, seen) { cart.add(); seen.add(); mouse.click(); }`,
  });
  expect(await callees('use')).toEqual(['kinds.js:ShoppingCart.add?']);
});

test('a name with no import is guessed in a plain script, and not in a module', async () => {
  const { callees } = projectOf({
    'plain.js': 'function greet() {}',
    'module.js': 'export class URL {}',
    'use.js': 'function use() { greet(); new URL(); }',
  });
  expect(await callees('use.js')).toEqual(['plain.js:greet?']);
});

test('the command starts its paths where it is given, and prints JSON', () => {
  const { root } = projectOf({ ...SHOP, '.tenuto/keep': '' });
  const output = execFileSync(
    process.execPath,
    [CLI, 'code', 'impact', './tax.ts', '--depth', '1', '--json'],
    {
      cwd: join(root, 'src'),
      env: { HOME: join(root, '..', 'home') },
    },
  );
  const finding = { path: 'src/cart.ts', line: 1, symbol: null, guess: false, depth: 1, via: 'src/tax.ts' };
  expect(JSON.parse(String(output))).toEqual([
    { question: 'impact', target: 'src/tax.ts', findings: [finding], notes: [] },
  ]);
});

test('a subject can be named in the ways that people write it', async () => {
  const { source, root } = projectOf(SHOP);
  const meant = async (name: string, cwd?: string) =>
    (await source.ask('impact', name, { cwd })).map(({ target }) => target).join();
  for (const name of [
    'total',
    'Cart.total()',
    'cart.ts:total',
    'src/cart.ts:3',
    `${root}/src/cart.ts:Cart.total`,
  ])
    expect(await meant(name)).toBe('src/cart.ts:Cart.total');
  for (const name of ['./cart.ts', '../src/cart.ts', 'cart.ts', 'src/cart.ts'])
    expect(await meant(name, join(root, 'src'))).toBe('src/cart.ts');
  expect(await meant('.', join(root, 'src'))).toBe('src/');
  await expect(meant('totl')).rejects.toThrow('Did you mean:\n  src/cart.ts:Cart.total');
  await expect(meant(' ')).rejects.toThrow('name a symbol or a file');
  for (const name of ['(', '*', ':', '::', '__proto__', '/nowhere/a.ts', 'a\0b', `/${'a/'.repeat(400)}`])
    await expect(meant(name)).rejects.toThrow('has no symbol or file');
  await expect(meant('/a'.repeat(50_000))).rejects.toThrow('up to 1000 characters');
});

test('each answer sees edits, renames and deletions', async () => {
  const { callers, imports, write, root, source } = projectOf(SHOP);
  expect(await source.graph()).toBe(await source.graph());
  write({ 'src/new.ts': `import { round } from '@/tax';\nround();` });
  expect(await imports('new.ts')).toEqual([]);
  write({ 'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }' });
  expect(await callers('round')).toEqual(['src/new.ts']);
  renameSync(join(root, 'src/new.ts'), join(root, 'src/moved.ts'));
  expect(await callers('round')).toEqual(['src/moved.ts']);
  rmSync(join(root, 'src/moved.ts'));
  expect(await callers('round')).toEqual([]);
});

test('nothing tells of a hidden or ignored file, also after an answer that had it', async () => {
  const { source, impact, imports } = projectOf({
    ...SHOP,
    '.gitignore': 'built/',
    'built/copy.js': `import { tax } from '../src/tax';\ntax();`,
  });
  expect(await impact('src/tax.ts')).toEqual(['src/cart.ts', 'src/shop.ts']);
  const options = { isHidden: (path: string) => path === 'src/cart.ts' };
  expect(await impact('src/tax.ts', options)).toEqual([]);
  expect(await imports('src/shop.ts', options)).toEqual([]);
  for (const name of ['Cart.totl', 'total', 'car.ts'])
    expect(await source.ask('callers', name, options).catch(String)).toMatch(
      /^(?!.*cart\.ts).*has no symbol/s,
    );
});
