import { execFileSync, spawn } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { endJobs } from '../../activities/jobs/end-jobs';
import { bashOf, endInput, type Job, runJob, writeToJob } from '../../activities/jobs/job';
import { listProcesses, parsePs, PS_COLUMNS } from '../../activities/jobs/process-table';
import { endProcesses } from '../../activities/jobs/processes';
import { BUBBLEWRAP_BASE } from '../../project/sandbox';
import { readText } from '../../storage/files';
import { Home } from '../../storage/home';
import { Lock } from '../../storage/lock';
import { isRunning, until } from '../support/world';
import { HIDE, linesIn, onLinux, WAIT_FOR_GO } from './support';

const { signal } = new AbortController();
setMaxListeners(0, signal);
const env = { PATH: join(process.env.TENUTO_TEST_ROOT!, 'bin') };
const newFolder = (name: string) => mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, name));

// Its path is too long for a socket's.
const home = new Home(newFolder('long'.repeat(40)));
let run: string;
beforeEach(() => void (run = `run-${Math.random().toString(36).slice(2)}`));
afterEach(() => endProcesses(run));
afterAll(() => Promise.all(home.jobHosts().map((host) => host.stop())));

function step(name: string, script: string, options: Partial<Job> = {}, at = home) {
  const cwd = newFolder('work-');
  const spool = at.spool(`${run}/${name}/0`);
  const read = (file: string) => readText(join(cwd, file)) ?? '';
  return {
    spool,
    cwd,
    read,
    run: () => runJob(spool, () => ({ argv: [bashOf(env), '-c', script], cwd, env, ...options }), signal),
    go: () => writeFileSync(join(cwd, 'go'), ''),
    stdout: () => spool.tail('stdout', 1000),
    pids: (count = 3) =>
      until(() => linesIn(read('pids')).length === count && linesIn(read('pids'))) as Promise<string[]>,
  };
}

const PASSED = { how: 'exited', code: 0 };
const supervisorsOf = (spool: string) =>
  listProcesses().filter(({ job, supervises }) => supervises && job === spool);

async function killHost(at = home) {
  const [host] = at.jobHosts();
  process.kill(host.pid()!, 'SIGKILL');
  await until(() => !host.isAlive());
}

describe('a job', () => {
  test.each([false, true])(
    'has no descriptors but 0, 1 and 2 (input kept open: %s)',
    async (keepsStdinOpen) => {
      const script = 'for fd in {0..300}; do [ ! -e /dev/fd/$fd ] || printf "$fd "; done';
      const job = step('a', script, { keepsStdinOpen, timeoutMs: 60_000 });
      expect(await job.run()).toEqual(PASSED);
      expect(job.stdout()).toBe('0 1 2 ');
    },
  );

  test('gets its variables as they are, and no signal is ignored', async () => {
    const variables = { spool: 'a', seconds: 'b', job: '日本\n', watchdog: '1' };
    const script = 'printf %s "$spool$seconds$job$watchdog"; yes | true; echo ${PIPESTATUS[0]}; kill -INT $$';
    const job = step('a', script, { env: { ...env, ...variables } });
    expect(await job.run()).toEqual({ how: 'exited', code: 130 });
    expect(job.stdout()).toBe('ab日本\n1141\n');
  });

  test('that is stopped has not ended', async () => {
    const job = step('a', '(sleep 0.3; kill -CONT $$) & kill -STOP $$; echo on');
    expect(await job.run()).toEqual(PASSED);
    expect(job.stdout()).toBe('on\n');
  });

  test('that cannot start says so', async () => {
    const startUp = join(newFolder('rc-'), 'rc');
    writeFileSync(startUp, 'exit');
    await expect(step('a', 'true', { env: { ...env, BASH_ENV: startUp } }).run()).rejects.toThrow(
      'could not be started',
    );
    await expect(step('b', 'true', { env: { BIG: 'x'.repeat(3_000_000) } }).run()).rejects.toThrow(
      /too long|E2BIG/,
    );
  });

  test('is started once by many attempts, and leaves nothing behind', async () => {
    const job = step('a', 'echo x >> log', { timeoutMs: 600_000 });
    expect(await Promise.all(Array.from({ length: 20 }, job.run))).toEqual(Array(20).fill(PASSED));
    expect(job.read('log')).toBe('x\n');
    await until(() => !listProcesses().some((one) => one.job === job.spool.name));
  });

  test('can be written to until its input is ended, through any host', async () => {
    const job = step('a', 'cat', { stdin: 'one\n', keepsStdinOpen: true });
    const end = job.run();
    await until(() => job.stdout() === 'one\n');
    expect(await writeToJob(job.spool, 'two\n', signal)).toBe(true);
    await until(() => job.stdout() === 'one\ntwo\n');
    await killHost();
    await writeToJob(job.spool, 'x'.repeat(1_000_000), signal);
    await endInput(job.spool, signal);
    expect(await end).toEqual(PASSED);
    expect(statSync(job.spool.file('stdout')).size).toBe(1_000_008);
    expect(await writeToJob(job.spool, 'late', signal)).toBe(false);
  });

  test('that does not read its open input leaves nothing behind', async () => {
    const job = step('a', 'true', { stdin: 'x'.repeat(200_000), keepsStdinOpen: true });
    expect(await job.run()).toEqual(PASSED);
    await until(() => !listProcesses().some((one) => one.job === job.spool.name));
  });
});

describe('output', () => {
  test('is the same bytes, whether it is brief, long or slow to come', async () => {
    const bytes = fc.uint8Array({ maxLength: 600, size: 'max' }).map((all) => Buffer.from(all));
    const withNoNul = bytes.map((all) => all.map((byte) => byte || 1));
    const edges = ['', '\0', '\x01\x7f', '%s\\n-e', ' \n\n', ...[511, 512, 513].map((n) => 'x'.repeat(n))];
    const contents = [
      ...edges.flatMap((text) => [text, `${text}\0`]).map((text) => Buffer.from(text)),
      ...fc.sample(fc.oneof(bytes, withNoNul), { seed: 1, numRuns: 12 }),
    ];
    const check = async (content: Uint8Array, index: number) => {
      const half = `head -c ${content.length >> 1} in`;
      const write = index % 3 ? 'cat in' : `${half}; sleep 0.1; tail -c +${(content.length >> 1) + 1} in`;
      const job = step(`s${index}`, `${write}; { ${write}; } >&2`, { env: { ...env, LANG: 'C.UTF-8' } });
      writeFileSync(join(job.cwd, 'in'), content);
      expect(await job.run()).toEqual(PASSED);
      for (const name of ['stdout', 'stderr'])
        expect([...job.spool.read(name, 0, 9999)]).toEqual([...content]);
    };
    await Promise.all(contents.map(check));
  });

  test('is added to, and not emptied, by a command that opens its stream again', async () => {
    const job = step('a', 'echo one; echo two > /dev/stdout');
    expect(await job.run()).toEqual(PASSED);
    expect(job.stdout()).toBe('one\ntwo\n');
  });

  test('past the limit of a log, the job goes on and its last words are kept', async () => {
    const job = step('a', 'seq 500000 && echo last words', { maxOutputBytes: 4096, stdoutIsLog: true });
    expect(await job.run()).toEqual(PASSED);
    expect(job.stdout()).toMatch(/500000\nlast words\n$/);
    expect(statSync(job.spool.file('stdout')).size).toBeLessThan(100_000);
  });

  test('past the limit of a value, the job says so', async () => {
    expect(await step('a', 'yes', { maxOutputBytes: 4096 }).run()).toEqual({
      how: 'over-limit',
      bytes: 4096,
    });
  });

  test('is whole when its copier is held up, also beside a server that keeps the pipe', async () => {
    const job = step('a', `echo $$ > pids; ${WAIT_FOR_GO}; sleep 600 & echo late`);
    const end = job.run();
    await job.pids(1);
    const copiers = await until(() => {
      const all = listProcesses();
      const parents = all.filter((one) => one.job === job.spool.name && one.supervises).map(({ pid }) => pid);
      const cats = all.filter(({ parent, command }) => parents.includes(parent) && command.startsWith('cat'));
      return cats.length === 2 ? cats : undefined;
    });
    for (const { pid } of copiers) process.kill(pid, 'SIGSTOP');
    job.go();
    setTimeout(() => copiers.forEach(({ pid }) => process.kill(pid, 'SIGCONT')), 2000);
    expect(await end).toEqual(PASSED);
    expect(job.stdout()).toBe('late\n');
  });
});

describe('ending', () => {
  onLinux(
    'finds what hid itself, long after its step and the host have gone, and spares the next step',
    async () => {
      const [mine, sibling] = [step('a', HIDE), step('ab', HIDE)];
      await Promise.all([mine.run(), sibling.run()]);
      const [hidden, spared] = [await mine.pids(), await sibling.pids()];
      await killHost();
      await until(() => supervisorsOf(mine.spool.name).some(({ endedGroup }) => endedGroup));

      await endJobs({ home }, `${run}/a`);
      expect(hidden.filter(isRunning)).toEqual([]);
      expect(spared.filter(isRunning)).toEqual(spared);
      rmSync(home.spool(run).path, { recursive: true });
      await endJobs({ home }, run);
      expect(spared.filter(isRunning)).toEqual([]);
    },
  );

  onLinux('finds what detaches when it is asked to end', async () => {
    const job = step(
      'a',
      `hide() { ${HIDE}; until [ "$(wc -l < pids)" = 4 ]; do sleep 0.05; done; exit; }; trap hide TERM; echo $$ > pids; sleep 600 & wait`,
    );
    const end = job.run();
    await job.pids(1);
    await endJobs({ home }, run);
    await end;
    expect(linesIn(job.read('pids')).filter(isRunning)).toEqual([]);
  });

  onLinux('at a timeout needs no watcher and no host', async () => {
    const job = step('a', '', {});
    const watching = new AbortController();
    const argv = [bashOf(env), '-c', `${HIDE}; sleep 600`];
    const watched = runJob(job.spool, () => ({ argv, cwd: job.cwd, env, timeoutMs: 4000 }), watching.signal);
    const hidden = await job.pids();
    watching.abort();
    await watched.catch(() => undefined);
    await killHost();
    await until(() => !hidden.some(isRunning) && !listProcesses().some((one) => one.job === job.spool.name));
    expect(await job.run()).toEqual({ how: 'timed-out' });
  });

  test('keeps a job from starting afterwards', async () => {
    await endJobs({ home }, run);
    const job = step('a', 'echo x > log');
    expect(await job.run()).toEqual({ how: 'interrupted' });
    expect(job.read('log')).toBe('');
  });

  test('needs no variables from ps, as on macOS', async () => {
    const fromPs = () => parsePs(execFileSync('ps', ['-Aww', '-o', PS_COLUMNS]).toString());
    const leaves = 'sleep 600 > /dev/null 2>&1 & echo $! >> pids';
    const [passed, running, sibling] = [
      step('a/passed', leaves),
      step('a/running', `${leaves}; wait`),
      step('b', leaves),
    ];
    const end = running.run();
    await Promise.all([passed.run(), sibling.run()]);
    await until(() => supervisorsOf(passed.spool.name).some(({ endedGroup }) => endedGroup));
    const pids = [...(await passed.pids(1)), ...(await running.pids(1)), ...(await sibling.pids(1))];
    await endProcesses(`${run}/a`, fromPs);
    await end;
    expect(pids.map(isRunning)).toEqual([false, false, true]);
  });
});

describe('the host', () => {
  test('may be killed at any moment, and each job still runs once', async () => {
    const jobs = Array.from({ length: 40 }, (_, index) =>
      step(`s${index}`, 'echo x >> log; sleep 0.2; echo out'),
    );
    const ends = Promise.all(jobs.map((job) => job.run()));
    for (const count of [1, 15]) {
      await until(() => jobs.filter((job) => job.read('log')).length >= count);
      const pid = home.jobHosts()[0].pid();
      if (pid) process.kill(pid, 'SIGKILL');
    }
    expect(await ends).toEqual(Array(40).fill(PASSED));
    expect(jobs.map((job) => job.read('log') + job.stdout())).toEqual(Array(40).fill('x\nout\n'));
  });

  onLinux('does not answer from inside a sandbox', async () => {
    await step('a', 'true').run();
    const claim = JSON.stringify({ type: 'claim', spool: home.spool(`${run}/b/0`).path });
    const ask = `net.connect('socket').on('error', () => {}).on('data', (reply) => { console.log(String(reply)); process.exit(); }).write(process.argv[1] + os.EOL)`;
    const answer = (...wrapper: string[]) =>
      execFileSync('env', [...wrapper, process.execPath, '-e', ask, claim], {
        cwd: home.jobHosts()[0].folder,
        env,
      }).toString();
    expect(answer()).toContain('"done":true');
    expect(answer('bwrap', ...BUBBLEWRAP_BASE)).toBe('');
  });

  test('is private, and leaves when its home is deleted', async () => {
    const other = new Home(newFolder('home-'));
    await step('a', 'true', {}, other).run();
    const [host] = other.jobHosts();
    const pid = host.pid()!;
    expect(statSync(host.folder).mode & 0o777).toBe(0o700);
    rmSync(other.path, { recursive: true });
    await until(() => !isRunning(pid));
    expect(existsSync(other.path)).toBe(false);
  });
});

describe('with its spool gone', () => {
  test('a job that has ended is not run again', async () => {
    const job = step('a', 'echo x >> log');
    await job.run();
    rmSync(job.spool.file('stdout'));
    await expect(job.run()).rejects.toThrow(`${job.spool.file('stdout')} has gone missing`);
    rmSync(join(home.path, 'spools'), { recursive: true });
    await expect(job.run()).rejects.toThrow(`${job.spool.path} has gone missing`);
    expect(job.read('log')).toBe('x\n');
  });

  test('a job that is running may finish, and no attempt ends before it', async () => {
    const job = step('a', `echo $$ >> pids; ${WAIT_FOR_GO}; echo x >> log`);
    const attempt = () => job.run().catch((error: Error) => [error.message, job.read('log')]);
    const first = attempt();
    await job.pids(1);
    rmSync(home.spool(run).path, { recursive: true });
    const second = attempt();
    setTimeout(job.go, 500);
    expect(await Promise.all([first, second])).toEqual(
      Array(2).fill([expect.stringContaining('has gone missing'), 'x\n']),
    );
  });
});

describe('a job that 0.1.0 started', () => {
  async function startOld(job: ReturnType<typeof step>, script: string) {
    const { path, name } = job.spool.create();
    writeFileSync(join(path, 'stdin'), '');
    const locks = ['job.lock', 'copy.lock'].map((file) => Lock.try(join(path, file))!);
    const supervisor = readFileSync(join(__dirname, 'supervisor-0.1.0.sh'), 'utf8').replace(/^#.*/, '');
    spawn(bashOf(env), ['-c', supervisor, 'tenuto-job', path, '0', '1024', 'bash', '-c', script], {
      cwd: job.cwd,
      env: { ...env, TENUTO_JOB: name },
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', ...locks.map(({ fd }) => fd)],
    }).unref();
    locks.forEach((lock) => lock.release());
    return job.pids(1);
  }

  test('is picked up', async () => {
    const job = step('a', 'echo again');
    await startOld(job, `echo $$ > pids; ${WAIT_FOR_GO}; echo old; exit 3`);
    const end = job.run();
    job.go();
    expect(await end).toEqual({ how: 'exited', code: 3 });
    expect(job.stdout()).toBe('old\n');
  });

  test.each([
    ['variables', listProcesses],
    ['command line', () => parsePs(execFileSync('ps', ['-Aww', '-o', PS_COLUMNS]).toString())],
  ])('is ended, when found by its %s', async (_, list) => {
    const pids = await startOld(step('a', ''), 'sleep 600 & echo $! > pids; wait');
    await endProcesses(run, list);
    expect(pids.filter(isRunning)).toEqual([]);
  });
});
