import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, sep } from 'node:path';
import { shellWord } from '../protocol/shell';
import { readText } from '../storage/files';
import { findProgram } from '../storage/find-program';
import type { RunnerContext } from './runners';
import type { Variables } from './variables';

/** What every sandbox on Linux starts from. */
export const BUBBLEWRAP_BASE = [
  ...['--unshare-all', '--new-session', '--die-with-parent', '--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

const INSTALL =
  'Install it with: sudo apt install bubblewrap (or dnf install, pacman -S, or conda install -c conda-forge)';
const IN_DOCKER =
  'Start the container with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined';
const RESTRICTED_BY_APPARMOR = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';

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
    return tryOut(
      '/usr/bin/sandbox-exec',
      ['-p', '(version 1) (allow default)'],
      () => 'Sandboxes do not nest, so start Tenuto from an ordinary terminal',
    );
  if (process.platform !== 'linux') return { problem: `Tenuto has no sandbox for ${process.platform}` };
  const program = findProgram('bwrap', withPathOutside([], variables));
  return program
    ? tryOut(program, BUBBLEWRAP_BASE, () => namespaceFix(realpathSync(program), systemTraits()))
    : { problem: `bubblewrap (bwrap) is not on the PATH. ${INSTALL}` };
}

export interface SystemTraits {
  isContainer: boolean;
  /** As Ubuntu does from 24.04 on. */
  appArmorRestricts: boolean;
}

/** What lets `program` make user namespaces on such a system. */
export function namespaceFix(program: string, { isContainer, appArmorRestricts }: SystemTraits): string {
  if (isContainer) return IN_DOCKER;
  if (!appArmorRestricts)
    return 'It needs unprivileged user namespaces. Allow them with: sudo sysctl -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1';
  const profile = `abi <abi/4.0>, profile tenuto-bwrap "${program}" flags=(unconfined) { userns, }`;
  return `AppArmor forbids it. Allow it with: echo ${shellWord(profile)} | sudo tee /etc/apparmor.d/tenuto-bwrap && sudo apparmor_parser -r /etc/apparmor.d/tenuto-bwrap`;
}

function systemTraits(): SystemTraits {
  return {
    isContainer: ['/.dockerenv', '/run/.containerenv'].some((mark) => existsSync(mark)),
    appArmorRestricts: readText(RESTRICTED_BY_APPARMOR)?.trim() === '1',
  };
}

/** Keeps the PATH clear of folders where an agent could leave a program for Tenuto to run. */
export function withPathOutside(folders: string[], variables: Variables): Variables {
  const isTrusted = (entry: string): boolean =>
    isAbsolute(entry) &&
    !entry.split(sep).includes('node_modules') &&
    !folders.some((folder) => `${entry}${sep}`.startsWith(`${folder}${sep}`));
  return { ...variables, PATH: (variables.PATH ?? '').split(delimiter).filter(isTrusted).join(delimiter) };
}

function tryOut(program: string, options: string[], advice: () => string): SandboxSearch {
  if (working.has(program)) return { program };
  const { status, stderr, error } = spawnSync(program, [...options, '/bin/sh', '-c', ':'], {
    cwd: '/',
    env: {},
    encoding: 'utf8',
  });
  if (status !== 0) {
    const cause = error?.message ?? (stderr.trim().split('\n')[0] || `exit code ${status}`);
    return { problem: `${program} cannot make a sandbox here (${cause}). ${advice()}` };
  }
  working.add(program);
  return { program };
}
