import { cpSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { isFlowFile } from '../../project/locations';
import { markUnreviewed, type OpenPlaces, versionOf } from '../../project/unreviewed';
import { namesIn } from '../../storage/files';
import type { Spool } from '../../storage/spool';
import { type GitConfig, undoGitPrograms } from './git-config';
import { entryAt, realPath, SYSTEM_PATH } from './paths';

/** A sandbox's processes end a moment after the command that started them. */
const DYING_MS = 2000;

/** How things stood before a command, where no mount can keep them so. */
export interface Before extends OpenPlaces {
  absent: string[];
  links: [path: string, target: string][];
  /** A person may be working in these folders too, as nobody does in a worktree of Tenuto's. */
  isShared?: boolean;
  /** Where `git init` is welcome, but no pointer to another repository. */
  newRepository?: string;
  gitConfigs?: GitConfig[];
}

/** Moves aside what a command should not have made, and says so in its output. */
export async function undo(before: Before, spool: Spool): Promise<void> {
  const { absent, links, flowFolders, dotenvs = [], isShared, newRepository, gitConfigs = [] } = before;
  const flows = flowFolders.flatMap(flowsIn);
  // With the worker down, this may be days after the command.
  const endedAt = latestEndOf(spool);
  const mayBeItsWork = (path: string): boolean => (entryAt(path)?.ctimeMs ?? 0) <= endedAt;
  // Nothing tells whether the command made it or a person, so it stays, and is not trusted.
  for (const path of isShared ? flows.filter(mayBeItsWork) : [])
    attempt(spool, path, () => distrustFlows(path, spool));
  for (const [path, version] of dotenvs.filter(([dotenv]) => mayBeItsWork(dotenv)))
    attempt(spool, path, () => distrustDotenv(path, version, spool));
  const pointers = [newRepository ?? []].flat().filter((path) => !entryAt(path)?.isDirectory());
  const replaced = links.filter(
    ([path, target]) => !entryAt(path)?.isSymbolicLink() || readlinkSync(path) !== target,
  );
  const forbidden = [...pointers, ...absent, ...replaced.map(([path]) => path), ...(isShared ? [] : flows)];
  for (const [index, path] of forbidden.entries()) {
    if (!entryAt(path) || realPath(dirname(path)) !== dirname(path)) continue;
    attempt(spool, path, () => {
      // It is kept, in case it was a person who made it just then.
      const kept = join(spool.file('undone'), `${index}-${basename(path)}`);
      cpSync(path, kept, { recursive: true, verbatimSymlinks: true, filter: isCopyable });
      rmSync(path, { recursive: true });
      spool.append('stderr', `Agents may not create or replace ${path}. It was moved to ${kept}\n`);
    });
  }
  for (const [path, target] of replaced) attempt(spool, path, () => symlinkSync(target, path));
  for (const config of gitConfigs.filter(({ file }) => mayBeItsWork(file))) {
    const said = await undoGitPrograms(config, { PATH: SYSTEM_PATH }).catch((error: Error) =>
      failure(config.file, error),
    );
    if (said) spool.append('stderr', `${said}\n`);
  }
}

/** By this time the command had surely ended: it has an exit code, or the machine has restarted since it began. */
function latestEndOf(spool: Spool): number {
  const bootedAt = Date.now() - uptime() * 1000;
  const startedAt = entryAt(spool.file('started'))?.mtimeMs ?? Infinity;
  const endedAt = entryAt(spool.file('exit'))?.mtimeMs ?? (startedAt < bootedAt ? bootedAt : Infinity);
  return endedAt + DYING_MS;
}

function distrustDotenv(path: string, before: string, spool: Spool): void {
  if (versionOf(path) !== before && statSync(path, { throwIfNoEntry: false })?.isFile())
    markUnreviewed(spool.home.path, path);
}

/** `path` is a flow, or a link in the place of their folder. */
function distrustFlows(path: string, spool: Spool): void {
  const flows = isFlowFile(path) ? [path] : namesIn(path).map((name) => join(path, name));
  for (const flow of flows.filter(isFlowFile)) markUnreviewed(spool.home.path, flow);
  spool.append(
    'stderr',
    `Agents may not create flows. ${path} appeared meanwhile, and will not run until a person has saved it.\n`,
  );
}

/** One checkout's trouble must not stop the commands of every other. */
function attempt(spool: Spool, path: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    spool.append('stderr', `${failure(path, error as Error)}\n`);
  }
}

function failure(path: string, { message }: Error): string {
  return `Could not undo the change to ${path}: ${message}`;
}

function isCopyable(path: string): boolean {
  const entry = entryAt(path);
  return entry !== undefined && (entry.isFile() || entry.isDirectory() || entry.isSymbolicLink());
}

function flowsIn(folder: string): string[] {
  const entry = entryAt(folder);
  if (!entry?.isDirectory()) return entry?.isSymbolicLink() ? [folder] : [];
  const paths = globSync('**', {
    cwd: folder,
    absolute: true,
    followSymbolicLinks: false,
    ignore: '**/node_modules/**',
  });
  // The search passes over links.
  return [...new Set([...paths, ...namesIn(folder).map((name) => join(folder, name))])].filter(isFlowFile);
}
