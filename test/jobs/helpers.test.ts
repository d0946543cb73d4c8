import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { NotStarted, outputOf } from '../../storage/spawn/output-of';
import { onLinux } from './support';

const cwd = realpathSync(mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'work-')));
const env = { PATH: '/usr/bin:/bin', WORD: 'é x' };
const bash = (script: string, exchange = {}, more = {}) =>
  outputOf('bash', { args: ['--norc', '-c', script], cwd, env, ...more }, exchange);

test('a helper gets its folder, variables, input and descriptors', async () => {
  const fd = openSync(join(cwd, 'given'), 'w');
  const input = 'x'.repeat(1_000_000);
  const output = await bash('cat; echo "$PWD $WORD" >&2; echo y >&3; exit 7', { input }, { fds: [fd] });
  closeSync(fd);
  expect(output).toEqual({ code: 7, stdout: input, stderr: `${cwd} é x\n` });
  expect(readFileSync(join(cwd, 'given'), 'utf8')).toBe('y\n');
});

test('one that runs too long is killed, and one that says too much dies of it', async () => {
  expect((await bash('exec sleep 600', { timeoutMs: 50 })).code).toBeNull();
  expect(await bash('exec yes', { limit: 4 })).toEqual({ code: null, stdout: 'y\ny\n', stderr: '' });
});

test.each([
  ['is not on the PATH', { env: { PATH: cwd } }],
  ['has no folder', { cwd: join(cwd, 'gone') }],
  ['would have an argument cut short', { args: ['-c', 'true\0 || false'] }],
])('one that %s does not start', async (_, launch) => {
  await expect(bash('true', {}, launch)).rejects.toThrow(NotStarted);
});

onLinux('helpers leave no process or descriptor behind', async () => {
  const descriptors = () => readdirSync('/proc/self/fd').length;
  const before = descriptors();
  const pids = await Promise.all(Array.from({ length: 50 }, () => bash('printf $$', { input: 'unread' })));
  for (let times = 0; times < 50; times++) await bash('true', {}, { cwd: '/gone' }).catch(() => undefined);
  expect(readdirSync('/proc').filter((name) => pids.some(({ stdout }) => stdout === name))).toEqual([]);
  expect(descriptors()).toBeLessThan(before + 10);
});
