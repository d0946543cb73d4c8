import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../digest';
import { readJson } from '../files';
import type { Change } from './git';
import { submoduleFoldersIn } from './modules';
import type { Repository } from './repository';
import type { Sources } from './submodule-stores';

/** What the repository remembers of a worktree that Tenuto made. */
export interface WorktreeState {
  branch: string;
  path: string;
  /** This worktree's own part of `.git`. Empty until git has made it. */
  gitFolder: string;
  /** Untracked files and folders that are never committed, beside those of `SetUpFiles`. Stored under this name. */
  litter: string[];
  /** Until it is ready for work. */
  isBeingMade?: boolean;
  /** Once its removal has begun. Its branch goes too, if that is at `branchAt`. */
  removal?: { branchAt?: string };
  /** Its folder went missing and was made again, so it may lack what earlier steps did. */
  wasLost?: boolean;
  /** The tip of the branch that it was made from. */
  base?: string;
  /** The latest block that began in it, and the branch that this merges into. */
  block?: { key: string; from?: string };
  sources?: Sources;
  /** The stashes that were there before it. */
  earlierStashes?: string[];
  /** The set-up command that has run here. */
  setUp?: string;
  /** A set-up command that has begun: the job that runs it, and what was changed before it. */
  settingUp?: { command: string; spool: string; part: number; before: Change[] };
  /** While a merge is under way: the commit that is being merged, and the one that it is merged into. */
  merging?: {
    commit: string;
    tip: string;
    conflicts?: string[];
    /** The submodules that both sides changed, with the commit that is being brought into each. */
    submodules?: { prefix: string; commit: string }[];
  };
}

/** A file name that no other branch or repository has. */
export function keyOf({ shared }: Repository, branch: string): string {
  const hash = digest(`${shared}\0${branch}`, 8);
  return `${branch.replace(/[^a-z0-9]+/gi, '-').slice(-60)}-${hash}`;
}

export function fileOf(repository: Repository, branch: string, kind: 'json' | 'litter' = 'json'): string {
  return repository.own('worktrees', `${keyOf(repository, branch)}.${kind}`);
}

export function readState(repository: Repository, branch: string): WorktreeState | undefined {
  return readJson<WorktreeState>(fileOf(repository, branch));
}

/** The lock files that git may leave if it is killed in a worktree. */
export function gitLocksOf(gitFolder: string | undefined): string[] {
  const folders = gitFolder && existsSync(gitFolder) ? [gitFolder, ...submoduleFoldersIn(gitFolder)] : [];
  return folders.flatMap((folder) =>
    ['index', 'HEAD', 'ORIG_HEAD'].map((name) => join(folder, `${name}.lock`)),
  );
}
