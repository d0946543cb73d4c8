import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/activity';
import { findProgram } from '../../project/path';
import type { Variables } from '../../project/variables';
import { readText } from '../../storage/files';
import { Lock } from '../../storage/lock';
import type { Spool } from '../../storage/spool';
import { endProcesses, JOB_VARIABLE } from './processes';
import { SUPERVISOR } from './supervisor';

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const COPY_POLL_MS = 2;
const COPY_POLLS = 400;

export interface Job {
  argv: string[];
  cwd: string;
  env: Variables;
  stdin?: string;
  timeoutMs?: number;
  /** Of stdout, and of stderr. A job that writes more finds its pipe broken. */
  maxOutputBytes?: number;
}

export type JobEnd =
  | { how: 'exited'; code: number }
  | { how: 'timed-out' }
  /** It started and then vanished, as in a reboot. How far it got is not known. */
  | { how: 'interrupted' };

/**
 * Sees a job to its end, starting it only if no attempt has. The job is detached from the worker and
 * writes to the spool, so `signal` only stops the watching. `describe` is called only to start it.
 */
export async function runJob(
  spool: Spool,
  describe: () => Job | Promise<Job>,
  signal: AbortSignal,
): Promise<JobEnd> {
  const lockFile = spool.file('job.lock');
  const launched = await Lock.during(
    lockFile,
    async (lock) =>
      existsSync(spool.file('started')) ? undefined : launch(spool, await describe(), lock, signal),
    signal,
  );
  await launched?.exit;
  await untilCopied(spool);

  const code = readText(spool.file('exit'))?.trim();
  const timedOut = existsSync(spool.file('timed-out'));
  if (code && !timedOut) return { how: 'exited', code: Number(code) };
  await endProcesses(spool.name);
  return { how: timedOut ? 'timed-out' : 'interrupted' };
}

export function bashOf(env: Variables): string {
  return findProgram('bash', env) ?? '/bin/bash';
}

async function launch(
  spool: Spool,
  job: Job,
  lock: Lock,
  signal: AbortSignal,
): Promise<{ exit: Promise<unknown> }> {
  if (!statSync(job.cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw ApplicationFailure.nonRetryable(`the folder ${job.cwd} does not exist`);
  }
  signal.throwIfAborted();
  writeFileSync(spool.file('stdin'), job.stdin ?? '');
  const seconds = String((job.timeoutMs ?? 0) / 1000);
  const kilobytes = String(Math.ceil((job.maxOutputBytes ?? MAX_OUTPUT_BYTES) / 1024));
  const args = ['-c', SUPERVISOR, 'tenuto-job', spool.path, seconds, kilobytes, ...job.argv];
  return Lock.during(spool.file('copy.lock'), async (copying) => {
    const supervisor = spawn(bashOf(job.env), args, {
      cwd: job.cwd,
      env: { ...job.env, PWD: job.cwd, [JOB_VARIABLE]: spool.name },
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', lock.fd, copying.fd],
    });
    supervisor.unref();
    await once(supervisor, 'spawn');
    return { exit: once(supervisor, 'exit', { signal }) };
  });
}

/** Waits for the last of the output. Not for ever, since a server that the job left running keeps its pipes. */
async function untilCopied(spool: Spool): Promise<void> {
  for (let polls = 0; polls < COPY_POLLS && Lock.isHeld(spool.file('copy.lock')); polls++)
    await sleep(COPY_POLL_MS);
}
