import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { relative } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { rgPath } from '@vscode/ripgrep';
import { z } from 'zod';
import { detachSignal } from '../context';
import { isWithin } from '../sandbox/paths';
import type { Sandbox } from '../sandbox/sandbox';
import { decode, encodingOf } from './encodings';

const TIMEOUT_MS = 60_000;
const MAX_LINES = 20_000;
const FAULT = 2;

export const includeIgnored = z
  .boolean()
  .optional()
  .describe('Also search node_modules and what git ignores');

export interface Search {
  /** A real path. */
  root: string;
  options: string[];
  withIgnored?: boolean;
  wants?: (path: string) => boolean;
}

export interface Found {
  /** In each, `rest` is what ripgrep printed after the path. */
  lines: { path: string; rest: string }[];
  /** Says so if the search did not get to its end. */
  notes: string[];
}

/** Runs ripgrep in the sandbox. What it finds in closed files is dropped too, for machines that have none. */
export async function ripgrep(
  sandbox: Sandbox,
  { root, options, withIgnored, wants }: Search,
): Promise<Found> {
  const ignoring = withIgnored ? ['--no-ignore'] : ['--no-require-git', '--glob=!node_modules'];
  const argv = [
    rgPath,
    '--no-config',
    '--no-messages',
    '--hidden',
    ...options,
    ...ignoring,
    '--glob=!.git',
    '--',
    root,
  ];
  const [program = '', ...args] = await sandbox.offline(argv);
  const child = spawn(program, args, {
    cwd: sandbox.policy.site.cwd,
    env: {},
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
    signal: detachSignal(),
  });

  const { policy } = sandbox;
  const isOpen = (path: string): boolean =>
    policy.accessTo(path) !== 'none' && !policy.site.limits?.isSkipped(path, root);
  const lines: Found['lines'] = [];
  // ripgrep prints the bytes of a file that has no BOM as they are.
  createInterface(child.stdout.setEncoding('latin1')).on('line', (line) => {
    const [path = '', rest = ''] = line.split('\0').map((part) => decodeLine(Buffer.from(part, 'latin1')));
    if (lines.length === MAX_LINES) child.kill();
    else if (isWithin(path, root) && (wants?.(path) ?? true) && isOpen(path)) lines.push({ path, rest });
  });
  const [complaint] = await Promise.all([text(child.stderr), once(child, 'close')]);
  const hasFailed = child.exitCode === FAULT || complaint.startsWith('bwrap:');
  if (hasFailed && complaint && lines.length === 0) throw new Error(complaint.trim());
  return { lines, notes: child.killed ? ['[The search was too large, and was stopped. Narrow it.]'] : [] };
}

function decodeLine(bytes: Buffer): string {
  return decode(bytes, encodingOf(bytes) ?? 'UTF-8');
}

export function shownPath(path: string, { policy }: Sandbox): string {
  return isWithin(path, policy.site.cwd) ? relative(policy.site.cwd, path) : path;
}
