import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from '../../activities/jobs/job';
import { listProcesses } from '../../activities/jobs/process-table';
import { startedQuickly } from '../../activities/sandbox/quick-start';
import { BUBBLEWRAP_BASE } from '../../project/sandbox';
import { readText } from '../../storage/files';
import { Home } from '../../storage/home';
import { DIST } from '../../storage/package';
import { onLinux, WAIT_FOR_GO } from '../jobs/support';
import { until } from '../support/world';

const root = process.env.TENUTO_TEST_ROOT!;
const env = { PATH: join(root, 'bin') };
const home = new Home(mkdtempSync(join(root, 'home-')));
afterAll(() => Promise.all(home.jobHosts().map((host) => host.stop())));

const PORT = 4000;
/** It notes how it was started, greets whoever connects, and fails when it is told to. */
const LAUNCHER = `
const fs = require('node:fs');
const isLate = process.argv[3] !== undefined;
fs.writeFileSync('launcher', isLate ? 'late' : 'first');
if (!isLate) process.exit(9);
const fd = require('${DIST}/storage/descriptors').receiveDescriptor(14);
require('node:net').createServer((socket) => socket.end('hello\\n')).listen({ fd });
setInterval(() => fs.existsSync('fail') && process.exit(7), 10);
process.stdin.on('end', () => process.exit()).resume();
`;

let jobs = 0;

function start(command: string, { port = PORT, options = [] as string[] } = {}) {
  const cwd = mkdtempSync(join(root, 'work-'));
  writeFileSync(join(cwd, 'launcher.js'), LAUNCHER);
  const spool = home.spool(`run/s${jobs++}/0`);
  const all = [
    ...BUBBLEWRAP_BASE,
    '--bind',
    cwd,
    cwd,
    '--chdir',
    cwd,
    '--setenv',
    'PATH',
    env.PATH,
    ...options,
  ];
  const launcher = { argv: [process.execPath, 'launcher.js', 'sandbox.json'], cwd, env, stdin: 'input' };
  const sandbox = { options: all.map((option) => `${option}\0`).join(''), port };
  const job = startedQuickly(launcher, sandbox, [join(env.PATH, 'bwrap'), 'bash', '-c', command]);
  return {
    end: runJob(spool, () => job, new AbortController().signal),
    spool,
    read: (name: string) => readText(join(cwd, name)),
    touch: (name: string) => writeFileSync(join(cwd, name), ''),
  };
}

onLinux('a command gets its streams and no other descriptor, and no signal is ignored', async () => {
  const fds = 'for fd in {0..30}; do [ ! -e /dev/fd/$fd ] || printf " $fd"; done';
  const { end, spool } = start(`cat; ${fds}; yes | true; echo " \${PIPESTATUS[0]}" >&2; kill -INT $$`);
  expect(await end).toEqual({ how: 'exited', code: 130 });
  expect([spool.tail('stdout', 100), spool.tail('stderr', 100)]).toEqual(['input 0 1 2', ' 141\n']);
});

onLinux('a connection that is made at once waits for the launcher', async () => {
  const { end, spool, read } = start(`cat < /dev/tcp/127.0.0.1/${PORT}; exit 3`);
  expect(await end).toEqual({ how: 'exited', code: 3 });
  expect([spool.tail('stdout', 100), read('launcher')]).toEqual(['hello\n', 'late']);
});

onLinux('a command keeps its network when the job host is killed', async () => {
  const { end, spool, read, touch } = start(
    `echo x >> began; ${WAIT_FOR_GO}; cat < /dev/tcp/127.0.0.1/${PORT}`,
  );
  await until(() => read('began'));
  process.kill(home.jobHosts()[0].pid()!, 'SIGKILL');
  touch('go');
  expect(await end).toEqual({ how: 'exited', code: 0 });
  expect([spool.tail('stdout', 100), read('began')]).toEqual(['hello\n', 'x\n']);
});

onLinux.each([
  ['the port cannot be opened', { port: 70_000 }],
  ['a file to mount has vanished', { options: ['--bind', '/no/such/file', '/tmp'] }],
  ['bubblewrap does not know an option', { options: ['--no-such-option'] }],
])('where %s, the command does not begin, and the launcher has its turn', async (_, trouble) => {
  const { end, read } = start('echo x > began', trouble);
  expect(await end).toEqual({ how: 'exited', code: 9 });
  expect([read('began'), read('launcher')]).toEqual([undefined, 'first']);
});

onLinux('a command does not outlive a launcher that fails, and is not run again', async () => {
  const { end, spool, read, touch } = start('echo x >> began; sleep 600');
  await until(() => read('launcher'));
  touch('fail');
  expect(await end).toEqual({ how: 'exited', code: 7 });
  await until(() => !listProcesses().some(({ job }) => job === spool.name));
  expect([read('began'), read('launcher')]).toEqual(['x\n', 'late']);
});
