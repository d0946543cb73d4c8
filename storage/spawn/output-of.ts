import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { findProgram } from '../find-program';
import type { Child, Launch } from './child';
import { canPosixSpawn, posixSpawn } from './posix-spawn';

const DEFAULT_PATH = '/usr/bin:/bin';

export interface Exchange {
  input?: string;
  /** Past this many characters, the output is cut and no longer read. */
  limit?: number;
  /** Of the input and the output. With `latin1`, each character is one byte, so any name or content stays exact. */
  encoding?: 'utf8' | 'latin1';
  /** The program is killed after this long, and its code is then null. */
  timeoutMs?: number;
}

export interface Output {
  code: number | null;
  stdout: string;
  stderr: string;
}

export class NotStarted extends Error {}

/** Runs a helper such as git to its end. A worker does so several times a step, so it must not have to fork. */
export async function outputOf(
  name: string,
  launch: Launch,
  { input = '', limit = Infinity, encoding = 'utf8', timeoutMs }: Exchange = {},
): Promise<Output> {
  const child = await start(name, launch);
  const timer = timeoutMs ? setTimeout(() => child.kill(), timeoutMs) : undefined;
  try {
    child.stdin.on('error', () => undefined).end(input, encoding);
    const [stdout, stderr] = await Promise.all([
      upTo(limit, child.stdout.setEncoding(encoding)),
      upTo(Infinity, child.stderr.setEncoding(encoding)),
    ]);
    return { code: await child.exitCode(), stdout, stderr };
  } finally {
    clearTimeout(timer);
  }
}

async function start(name: string, launch: Launch): Promise<Child> {
  const program = findProgram(name, { PATH: launch.env.PATH || DEFAULT_PATH });
  if (!program) throw new NotStarted(`${name} is not on the PATH`);
  try {
    return canPosixSpawn() ? posixSpawn(program, launch) : await nodeSpawn(program, launch);
  } catch (error) {
    throw new NotStarted((error as Error).message);
  }
}

async function nodeSpawn(program: string, { args, cwd, env, fds = [] }: Launch): Promise<Child> {
  const child = spawn(program, args, { cwd, env, stdio: ['pipe', 'pipe', 'pipe', ...fds] });
  const exit = new Promise<number | null>((resolve) => child.once('exit', resolve));
  await once(child, 'spawn');
  const [stdin, stdout, stderr] = child.stdio as unknown as [Writable, Readable, Readable];
  return { stdin, stdout, stderr, kill: () => child.kill('SIGKILL'), exitCode: () => exit };
}

async function upTo(limit: number, stream: Readable): Promise<string> {
  let read = '';
  for await (const chunk of stream) {
    read += chunk as string;
    if (read.length >= limit) break;
  }
  return read.slice(0, limit).toWellFormed();
}
