import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LoginCopy, loginFile } from '../../activities/programs/login';

const FIRST = {
  a: { type: 'oauth', refresh: 'a1', expires: 1, url: 'https://a.example' },
  b: { refresh: 'b1' },
};

async function shared() {
  const root = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'login-'));
  mkdirSync(join(root, 'run'));
  const [users, copy] = [join(root, 'users.json'), join(root, 'run', 'copy.json')];
  const write = (path: string, data: unknown) => writeFileSync(path, JSON.stringify(data));
  write(users, FIRST);
  const login = new LoginCopy(loginFile(users), copy, join(root, 'agreed.json'));
  await login.exchange();
  return { root, login, users, copy, write, read: (path: string) => JSON.parse(readFileSync(path, 'utf8')) };
}

test('tokens that either side refreshed reach the other', async () => {
  const { login, users, copy, write, read } = await shared();
  const a = { ...FIRST.a, refresh: 'a2', expires: 2 };
  write(copy, { ...FIRST, a });
  write(users, { ...FIRST, b: { refresh: 'b2' } });
  await login.exchange();
  expect([read(users), read(copy)]).toEqual(Array(2).fill({ a, b: { refresh: 'b2' } }));
});

test('the user wins where both have changed a token', async () => {
  const { login, users, copy, write, read } = await shared();
  write(copy, { ...FIRST, b: { refresh: 'run' } });
  write(users, { ...FIRST, b: { refresh: 'user' } });
  await login.exchange();
  expect([read(users).b, read(copy).b]).toEqual(Array(2).fill({ refresh: 'user' }));
});

test.each([
  { ...FIRST, a: { ...FIRST.a, type: 'wellknown', url: 'https://b.example' }, c: { refresh: 'c1' } },
  { a: { refresh: '' }, b: { refresh: { command: 'x' } } },
  {},
  null,
])("nothing else in the copy reaches the user's login: %j", async (changed) => {
  const { login, users, copy, write, read } = await shared();
  write(copy, changed);
  await login.exchange();
  expect(read(users)).toEqual(FIRST);
});

test("a link in the copy's place is neither read nor written through", async () => {
  const { root, login, users, copy, write, read } = await shared();
  const other = { ...FIRST, b: { refresh: 'other' } };
  write(join(root, 'other.json'), other);
  rmSync(copy);
  symlinkSync(join(root, 'other.json'), copy);
  await login.exchange();
  expect([read(users), read(copy), read(join(root, 'other.json'))]).toEqual([FIRST, FIRST, other]);
});

test('a user who logs out is not logged in again', async () => {
  const { login, users, copy, write, read } = await shared();
  write(copy, { ...FIRST, b: { refresh: 'b2' } });
  rmSync(users);
  await login.exchange();
  for (const path of [users, copy]) expect(() => read(path)).toThrow('ENOENT');
});
