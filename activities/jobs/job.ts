import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/activity';
import { findProgram } from '../../storage/find-program';
import type { Variables } from '../../project/variables';
import { requireSpace, whenThereIsSpace } from '../../storage/disk-space';
import { readText } from '../../storage/files';
import { Lock } from '../../storage/lock';
import { DIST } from '../../storage/package';
import type { Spool } from '../../storage/spool';
import { HostConnection } from './host/connection';
import type { Launch, QuickSandbox } from './host/messages';
import { JOB_VARIABLE } from './process-table';
import { endProcesses, hasBusyCopier, isSupervised } from './processes';
import { LINGER, SUPERVISOR, SUPERVISOR_NAME } from './supervisor';

const TIME_OUT_MAIN = join(DIST, 'activities', 'jobs', 'time-out-main.js');
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_LAUNCHES = 20;
const POLL_MS = 50;
const COPY_POLL_MS = 2;
/** For what a job's helpers, such as a `tee`, write just after it has ended. */
const STRAGGLER_MS = 800;
const LOOK_MS = 250;
/** A server that the job left running may keep the copiers busy for ever. By then they are far past the job's own output. */
const MAX_LOOKS = 120;
/** It needs no worker, since a job that outlived the terminal's owner would read what is typed there next. */
const ON_TERMINAL = `(while kill -0 "$1" && kill -0 $$; do /bin/sleep 0.1; done; kill $$) <&- >/dev/null 2>&1 &
shift; exec "$@" <>"$0" >&0 2>&0`;

export interface Job {
  argv: string[];
  cwd: string;
  env: Variables;
  stdin?: string;
  /** Its input does not end after `stdin`, but with `endInput`. */
  keepsStdinOpen?: boolean;
  /** A terminal that it has in place of its three streams, for as long as the process `owner` lives. */
  terminal?: { device: string; owner: number };
  timeoutMs?: number;
  /** A job that writes more to stdout finds its pipe broken. */
  maxOutputBytes?: number;
  /** Its stdout is a log, like every job's stderr: past the limit the job goes on, and only the end is kept. */
  stdoutIsLog?: boolean;
  sandbox?: QuickSandbox;
}

export type JobEnd =
  | { how: 'exited'; code: number }
  | { how: 'timed-out' }
  /** It started and then vanished, as in a reboot. How far it got is not known. */
  | { how: 'interrupted' }
  | { how: 'over-limit'; bytes: number }
  /** It ran to its end, but some of its output could not be written. */
  | { how: 'output-lost'; code: number };

/**
 * Sees a job to its end, starting it only if no attempt has. The job is detached from the worker and
 * writes to the spool, so `signal` only stops the watching. `describe` is called only to start it.
 */
export async function runJob(
  spool: Spool,
  describe: () => Job | Promise<Job>,
  signal: AbortSignal,
): Promise<JobEnd> {
  let launches = 0;
  do {
    signal.throwIfAborted();
    if (launches++ === MAX_LAUNCHES)
      throw new Error('the command could not be started: the job host keeps dying');
    // A job is not broken off just because its spool is gone, and the run must not go on beside it.
    while (spool.isLost() && isSupervised(spool.name)) await sleep(LOOK_MS, undefined, { signal });
    await whenThereIsSpace(async () => {
      spool.begin();
      if (!hasStarted(spool)) await launch(spool, describe, signal);
    });
    while (Lock.isHeld(spool.file('job.lock'))) await sleep(POLL_MS, undefined, { signal });
  } while (!hasStarted(spool) || spool.isLost());
  await untilCopied(spool, signal);

  const code = readText(spool.file('exit'))?.trim();
  const timedOut = spool.has('timed-out');
  if (!code || timedOut) {
    await endProcesses(spool.name);
    return { how: timedOut ? 'timed-out' : 'interrupted' };
  }
  const stdout = statSync(spool.file('stdout'), { throwIfNoEntry: false });
  if (readText(spool.file('whole')) === '') return { how: 'output-lost', code: Number(code) };
  if (!stdout) throw spool.missing(spool.file('stdout'));
  return spool.has('over-limit')
    ? { how: 'over-limit', bytes: stdout.size }
    : { how: 'exited', code: Number(code) };
}

/** Adds to the input of a job that `keepsStdinOpen`. False if it is not running, or takes no more. */
export function writeToJob(spool: Spool, text: string, signal: AbortSignal): Promise<boolean> {
  return write(spool, text, signal);
}

export function endInput(spool: Spool, signal: AbortSignal): Promise<boolean> {
  return write(spool, undefined, signal);
}

export function describeEnd(end: JobEnd, timeoutMs = 0): string {
  switch (end.how) {
    case 'exited':
      return `exit code ${end.code}`;
    case 'timed-out':
      return `timed out after ${timeoutMs / 1000} s`;
    case 'interrupted':
      return 'interrupted: it started and then vanished, as in a reboot, so it may be half done';
    case 'over-limit':
      return `its output is over the limit of ${Math.floor(end.bytes / 2 ** 20)} MB; write it to a file and pass on the path`;
    case 'output-lost':
      return `part of its output is lost, because the disk was full or failed. The command itself ended with exit code ${end.code}`;
  }
}

export function bashOf(env: Variables): string {
  return findProgram('bash', env) ?? '/bin/bash';
}

function write(spool: Spool, text: string | undefined, signal: AbortSignal): Promise<boolean> {
  return HostConnection.during(
    spool.home.path,
    signal,
    async (host) => {
      const reply = await host.ask({ type: 'write', spool: spool.path, text });
      if (!reply) throw new Error('the job host went away, so the input may or may not have arrived');
      return reply.done;
    },
    { fresh: true },
  );
}

export function hasStarted(spool: Spool): boolean {
  return spool.has('started') || spool.has('exit');
}

/** Returns when the job has ended, or sooner if it is another attempt's or the host dies. The spool tells which. */
function launch(spool: Spool, describe: () => Job | Promise<Job>, signal: AbortSignal): Promise<void> {
  return HostConnection.during(spool.home.path, signal, async (host) => {
    if (!(await host.ask({ type: 'claim', spool: spool.path }))?.done) return;
    const reply = await host.ask({ type: 'run', ...prepare(spool, await describe()) });
    if (!reply || hasStarted(spool) || spool.isLost()) return;
    requireSpace(spool.path);
    throw ApplicationFailure.nonRetryable(
      `the command could not be started: ${reply.complaint || 'bash ended at once'}`,
    );
  });
}

function prepare(spool: Spool, job: Job): Launch {
  const { cwd, stdin = '', keepsStdinOpen, timeoutMs = 0, maxOutputBytes = MAX_OUTPUT_BYTES } = job;
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw ApplicationFailure.nonRetryable(`the folder ${cwd} does not exist`);
  if ([...job.argv, ...Object.values(job.env)].some((text) => text.includes('\0')))
    throw ApplicationFailure.nonRetryable('an argument or a variable cannot hold a NUL character');
  const input = keepsStdinOpen ? 'open' : stdin ? 'closed' : 'none';
  if (input !== 'none') writeFileSync(spool.file('stdin'), stdin);
  if (keepsStdinOpen) writeFileSync(spool.file('stdin.open'), '');
  // The supervisor empties it if any output is lost.
  writeFileSync(spool.file('whole'), 'yes');
  const kilobytes = (bytes: number): string => String(Math.ceil(bytes / 1024));
  const argv = [
    ...[bashOf(job.env), '-c', SUPERVISOR, `${SUPERVISOR_NAME}:${spool.name}`],
    ...[spool.path, String(timeoutMs / 1000)],
    ...[kilobytes(maxOutputBytes), job.stdoutIsLog ? 'skip' : 'break', kilobytes(MAX_OUTPUT_BYTES)],
    ...[input, LINGER, process.execPath, TIME_OUT_MAIN],
    ...(job.terminal ? ['/bin/sh', '-c', ON_TERMINAL, job.terminal.device, String(job.terminal.owner)] : []),
    ...job.argv,
  ];
  return { argv, cwd, env: { ...job.env, PWD: cwd, [JOB_VARIABLE]: spool.name }, sandbox: job.sandbox };
}

/** Waits for the last of the output. A server that the job left running keeps the pipes, so an idle copier counts too. */
async function untilCopied(spool: Spool, signal: AbortSignal): Promise<void> {
  const isCopying = (): boolean => Lock.isHeld(spool.file('copy.lock'));
  const deadline = Date.now() + STRAGGLER_MS;
  while (isCopying() && Date.now() < deadline) await sleep(COPY_POLL_MS);
  for (let looks = 0; looks < MAX_LOOKS && isCopying() && hasBusyCopier(spool.name); looks++)
    await sleep(LOOK_MS, undefined, { signal });
}
