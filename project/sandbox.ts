import { spawnSync } from 'node:child_process';
import { delimiter, isAbsolute, sep } from 'node:path';
import { findProgram } from './find-program';
import type { RunnerContext } from './runners';
import type { Variables } from './variables';

/** What every sandbox on Linux starts from. */
export const BUBBLEWRAP_BASE = [
  ...['--unshare-all', '--new-session', '--die-with-parent', '--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

const INSTALL =
  'Install it with: sudo apt install bubblewrap (or dnf install, pacman -S, or conda install -c conda-forge)';
const NAMESPACES =
  'It needs unprivileged user namespaces, which a container or AppArmor may forbid: see docs/security.md';

const working = new Set<string>();

export type SandboxSearch =
  { program: string; problem?: undefined } | { program?: undefined; problem: string };

/** Why agents' commands have no sandbox here, and what to do about it. */
export function sandboxProblem(setting: RunnerContext): string | undefined {
  return findSandbox(setting).problem;
}

/** The program that makes sandboxes, once it has been seen to work. */
export function findSandbox({ variables, settings }: RunnerContext): SandboxSearch {
  if (settings.sandbox === 'off') return { problem: 'the setting `sandbox` is off' };
  if (process.platform === 'darwin')
    return tryOut('/usr/bin/sandbox-exec', ['-p', '(version 1) (allow default)'], 'Sandboxes do not nest');
  if (process.platform !== 'linux') return { problem: `Tenuto has no sandbox for ${process.platform}` };
  const program = findProgram('bwrap', withPathOutside([], variables));
  return program
    ? tryOut(program, BUBBLEWRAP_BASE, `${NAMESPACES}. ${INSTALL}`)
    : { problem: `bubblewrap (bwrap) is not on the PATH. ${INSTALL}` };
}

/** Keeps the PATH clear of folders where an agent could leave a program for Tenuto to run. */
export function withPathOutside(folders: string[], variables: Variables): Variables {
  const isTrusted = (entry: string): boolean =>
    isAbsolute(entry) &&
    !entry.split(sep).includes('node_modules') &&
    !folders.some((folder) => `${entry}${sep}`.startsWith(`${folder}${sep}`));
  return { ...variables, PATH: (variables.PATH ?? '').split(delimiter).filter(isTrusted).join(delimiter) };
}

function tryOut(program: string, options: string[], advice: string): SandboxSearch {
  if (working.has(program)) return { program };
  const { status, stderr, error } = spawnSync(program, [...options, '/bin/sh', '-c', ':'], {
    cwd: '/',
    env: {},
    encoding: 'utf8',
  });
  if (status !== 0) {
    const cause = error?.message ?? (stderr.trim().split('\n')[0] || `exit code ${status}`);
    return { problem: `${program} cannot make a sandbox here (${cause}). ${advice}` };
  }
  working.add(program);
  return { program };
}
