import { mkdtempSync, rmSync, truncateSync, statSync, writeFileSync } from 'node:fs';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { gitIn } from '../plans/support';
import { CLI, type Folder, gate, until, useWorld } from '../support/world';
import { onLinux, WAIT_FOR_GO } from './support';

const world = useWorld();
const WAITING = /^waiting for room: the disk that holds \S+ is full$/;

/** A home on a small disk of its own, which only the commands of the returned `tenuto` see. */
async function onSmallDisk(files: Record<string, string>) {
  const home = mkdtempSync(join(world.root, 'disk-'));
  const mount = 'mount -t tmpfs -o size=48m none "$0" && echo && exec cat';
  const holder = spawn('unshare', ['-rm', 'sh', '-c', mount, home], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(holder.stdout, 'data');
  const folder: Folder = world.project(files).withEnv({ TENUTO_HOME: home, TENUTO_SANDBOX: 'off' });
  const enter = ['-t', `${holder.pid}`, '-U', '-m', '--preserve-credentials', 'env', '-C', folder.path];
  const tenuto = (...args: string[]) =>
    folder.spawn('nsenter', [...enter, process.execPath, CLI, ...args]).ended;
  const filler = `/proc/${holder.pid}/root${home}/filler`;
  const free = () => rmSync(filler, { force: true });
  world.afterTest(async () => {
    free();
    await tenuto('down');
    holder.kill();
  });
  return {
    folder,
    tenuto,
    free,
    json: async (...args: string[]) => JSON.parse((await tenuto(...args, '--json')).stdout),
    fill(leaving = 0) {
      expect(() => writeFileSync(filler, Buffer.alloc(48 * 2 ** 20))).toThrow('ENOSPC');
      truncateSync(filler, statSync(filler).size - leaving);
    },
  };
}

onLinux('a command that lost output fails and says why, and is not broken off', async () => {
  const { folder, tenuto, json, fill, free } = await onSmallDisk({
    'f.flow': `Bash:"touch began; ${WAIT_FOR_GO}; seq 500000 && touch printed; until [ -e more ]; do sleep 0.05; done; echo last"`,
  });
  await tenuto('run', 'f.flow', '--id', 'f', '--detach');
  await until(() => folder.has('began'));
  fill();
  folder.write({ go: '' });
  await until(() => folder.has('printed'));
  free();
  folder.write({ more: '' });
  expect((await json('watch', 'f')).error.message).toBe(
    'part of its output is lost, because the disk was full or failed. The command itself ended with exit code 0',
  );
});

onLinux('a run waits with the reason shown, and no model request is repeated', async () => {
  const held = gate();
  world.model.script = async ({ turn }) => {
    if (turn > 1) return 'Done.';
    await held.opened;
    return {
      text: 'Paid for. '.repeat(2000),
      tools: [{ name: 'bash', input: { command: 'echo x >> log' } }],
    };
  };
  const { folder, tenuto, json, fill, free } = await onSmallDisk({ 'f.flow': 'general-purpose:"Work"' });
  const { workerPid } = await json('up');
  await tenuto('run', 'f.flow', '--id', 'f', '--detach');
  await until(() => world.model.requests.length === 1);
  fill();
  held.open();

  const doctor = await json('doctor');
  expect(doctor).toContainEqual({
    name: 'disk',
    status: 'error',
    detail: expect.stringContaining('is full'),
  });
  expect(await tenuto('run', 'f.flow', '--detach')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/error: the disk that holds \S+ is full[^\n]*\n$/),
  });
  // The server is on the same disk, and may be unable to answer.
  expect(JSON.stringify(await json('status', 'f'))).toMatch(/the disk that holds \S+ is full/);

  free();
  expect(await json('watch', 'f')).toMatchObject({ status: 'completed', output: 'Done.' });
  expect(world.model.requests.map(({ turn }) => turn)).toEqual([1, 2]);
  expect(folder.read('log')).toBe('x\n');
  expect((await tenuto('logs', 'f')).stdout.match(/Paid for/g)).toHaveLength(2000);
  expect((await json('up')).workerPid).toBe(workerPid);
});

onLinux('a step that needs more room than is left says so, and can be cancelled', async () => {
  const held = gate();
  world.model.script = async () => {
    await held.opened;
    return {
      tools: [{ name: 'write', input: { file_path: 'big', content: 'x'.repeat(6_000_000) } }],
      usage: { output_tokens: 1000 },
    };
  };
  const { tenuto, json, fill } = await onSmallDisk({ 'f.flow': 'general-purpose:"Work"' });
  await tenuto('run', 'f.flow', '--id', 'f', '--detach');
  await until(() => world.model.requests.length === 1);
  fill(5_000_000);
  held.open();
  await until(async () => WAITING.test((await json('status', 'f')).steps?.[0].action));
  expect((await json('cancel', 'f')).status).toBe('cancelled');
  expect(world.model.requests).toHaveLength(1);
});

onLinux('a worktree that has no room is waited for, and so is its merge', async () => {
  const { folder, tenuto, json, fill, free } = await onSmallDisk({
    large: 'x'.repeat(8_000_000),
    'f.flow': `worktree => [ Bash:"echo new > added; cd $TOP; touch began; ${WAIT_FOR_GO}" ]`,
  });
  const git = gitIn(folder);
  const commit = (message: string) => (git('add', '--all'), git('commit', '--quiet', `--message=${message}`));
  git('init', '--quiet');
  folder.write({ '.gitignore': 'began\ngo\n', '.env': `TOP=${folder.path}` });
  commit('Begin');
  const untilRun = (isThere: (status: string) => boolean) =>
    until(async () => {
      const run = await json('status', 'f');
      expect(run.status === 'failed' && run.error.message).toBe(false);
      return isThere(JSON.stringify(run));
    });
  const untilWaiting = () => untilRun((status) => /disk that holds \S+ is full/.test(status));
  await tenuto('up');
  fill(6_000_000);
  await tenuto('run', 'f.flow', '--id', 'f', '--detach');
  await untilWaiting();
  free();

  await untilRun(() => folder.has('began'));
  folder.write({ second: 'y'.repeat(8_000_000) });
  commit('Meanwhile');
  fill(6_000_000);
  folder.write({ go: '' });
  await untilWaiting();
  free();
  expect((await json('watch', 'f')).status).toBe('completed');
  expect([folder.read('added'), folder.read('second').length]).toEqual(['new\n', 8_000_000]);
  expect(git('status', '--short')).toBe('');
});
