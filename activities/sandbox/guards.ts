import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { versionOf } from '../../project/unreviewed';
import type { Variables } from '../../project/variables';
import type { Confinement } from './confinement';
import { undoGitPrograms } from './git-config';
import { entryAt, canBeMade } from './paths';
import { makePlaceholder, type Placeholder } from './placeholders';
import { mountInside } from './remount';
import type { Rule } from './rules';

/** Linux gives a user 128 inotify instances, and a wide run would take them from the user's editor. */
const LOOK_MS = 200;
const READ_ONLY = 'ro,nosuid,nodev';
/** A file may vanish again while it is being mounted. */
const MAX_FAILED_LOOKS = 10;

/**
 * Linux drops a mount when something outside the sandbox replaces or removes its file, as editors and git do. This
 * mounts the new file, until `signal` says that the command has ended. It throws if a guard cannot be put back.
 */
export async function keepGuards(
  pid: number,
  guards: Rule[],
  { emptyFile, watched }: Confinement,
  signal: AbortSignal,
): Promise<void> {
  const remade: string[] = [];
  let missing: Placeholder[] = [];
  const checked = new Map<string, string>();
  let failedLooks = 0;
  for (; ; await sleep(LOOK_MS, undefined, { signal })) {
    // One that is missing only for a moment is being replaced, and a placeholder would be in the way.
    for (const placeholder of missing.filter(({ path }) => canBeMade(path))) {
      remade.push(placeholder.path);
      if (watched) writeFileSync(watched.remadeFile, JSON.stringify([...new Set(remade)]));
      makePlaceholder(placeholder);
    }
    missing = watched?.placeholders.filter(({ path }) => canBeMade(path)) ?? [];

    const complaints = lostAmong(guards, pid).flatMap((guard) => {
      const complaint = mountInside(pid, mountOptions(guard, emptyFile));
      return complaint === undefined
        ? []
        : `${guard.path} was replaced, and could not be guarded again (${complaint})`;
    });
    failedLooks = complaints.length > 0 ? failedLooks + 1 : 0;
    if (failedLooks === MAX_FAILED_LOOKS) throw new Error(complaints.join('\n'));

    for (const config of watched?.gitConfigs ?? []) {
      const version = versionOf(config.file);
      if (checked.get(config.file) === version) continue;
      checked.set(config.file, version);
      const undone = await undoGitPrograms(config, process.env as Variables);
      if (undone) console.error(undone);
    }
  }
}

function lostAmong(guards: Rule[], pid: number): Rule[] {
  const mounted = mountPointsOf(pid);
  return guards.filter(({ path }) => {
    const real = mounted.has(path) ? undefined : entryAt(path);
    if (!real || real.isSymbolicLink()) return false;
    // The sandbox may show something else there, as in its own /tmp.
    const seen = entryAt(join(`/proc/${pid}/root`, path));
    return seen?.ino === real.ino && seen.dev === real.dev;
  });
}

function mountPointsOf(pid: number): Set<string> {
  const lines = readFileSync(`/proc/${pid}/mountinfo`, 'utf8').split('\n');
  const unescaped = (path = ''): string =>
    path.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return new Set(lines.map((line) => unescaped(line.split(' ')[4])));
}

function mountOptions({ path, access }: Rule, emptyFile: string): string[] {
  if (access === 'read') return ['--rbind', '-o', READ_ONLY, path, path];
  if (entryAt(path)?.isDirectory()) return ['-t', 'tmpfs', '-o', READ_ONLY, 'tmpfs', path];
  return ['--bind', '-o', READ_ONLY, emptyFile, path];
}
