import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Home } from '../../storage/home';
import { CLI, REPOSITORY } from '../support/world';

function newHome() {
  const HOME = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'home-'));
  const flow = join(REPOSITORY, 'library/starter/hello.flow');
  const check = () => spawnSync(process.execPath, [CLI, 'check', flow], { cwd: HOME, env: { HOME } }).status;
  return { home: join(HOME, '.tenuto'), cache: join(HOME, '.tenuto', 'cli.cache'), check };
}

test("the CLI's compiled code makes no home, and in one is written once for a command", () => {
  const { home, cache, check } = newHome();
  expect([check(), existsSync(home)]).toEqual([0, false]);
  new Home(home);
  expect(check()).toBe(0);
  const { ino, mode } = statSync(cache);
  expect([check(), statSync(cache).ino, mode & 0o777]).toEqual([0, ino, 0o600]);
});

test.each([
  ['is empty', () => ''],
  ['is cut short', (content: string) => content.slice(0, content.length / 2)],
  ["is another build's", (content: string) => content.replace('"key":"', '"key":"other')],
])('compiled code that %s is replaced', (_, spoil) => {
  const { home, cache, check } = newHome();
  new Home(home);
  check();
  writeFileSync(cache, spoil(readFileSync(cache, 'latin1')), 'latin1');
  const { ino } = statSync(cache);
  expect(check()).toBe(0);
  expect(statSync(cache).ino).not.toBe(ino);
});
