import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { namesIn, readJson, writeDurably } from '../files';
import type { Home } from '../home';
import { GitError } from './git';
import { Repository } from './repository';
import { Worktree } from './worktree';
import { keyOf } from './worktree-state';

// The branches of `best` blocks, as the home lists them for `tenuto gc`.

const candidateSchema = z.object({
  run: z.string(),
  /** The part of `.git` that all worktrees share, and a folder that was in the repository. */
  repository: z.string(),
  origin: z.string(),
  branch: z.string(),
  /** What the block left on it. Anything more is a person's. */
  commit: z.string(),
  /** Another branch of its block has been merged, so no `resume` needs it. */
  hasLost: z.boolean().optional(),
});

type Candidate = z.infer<typeof candidateSchema>;

export interface RemovedCandidates {
  removed: string[];
  kept: { branch: string; reason: string }[];
}

export function listCandidate(
  home: Home,
  repository: Repository,
  candidate: Omit<Candidate, 'repository'>,
): Promise<void> {
  const listed: Candidate = { ...candidate, repository: repository.shared };
  return writeDurably(fileOf(home, repository, candidate.branch), JSON.stringify(listed));
}

export async function settleCandidates(
  home: Home,
  repository: Repository,
  winner: string,
  losers: string[],
): Promise<void> {
  for (const branch of losers) {
    const candidate = read(fileOf(home, repository, branch));
    if (candidate) await listCandidate(home, repository, { ...candidate, hasLost: true });
  }
  rmSync(fileOf(home, repository, winner), { force: true });
}

/** Removes the branches that were not merged, with their worktrees. */
export async function removeCandidates(
  home: Home,
  env: Record<string, string>,
  statusOf: (run: string) => Promise<'open' | 'completed' | 'ended'>,
  dryRun: boolean,
): Promise<RemovedCandidates> {
  const result: RemovedCandidates = { removed: [], kept: [] };
  for (const file of namesIn(folderOf(home)).map((name) => join(folderOf(home), name))) {
    const candidate = file.endsWith('.json') ? read(file) : undefined;
    if (!candidate) continue;
    const { run, branch, hasLost } = candidate;
    const status = await statusOf(run);
    try {
      if (status === 'open') continue;
      if (!hasLost && status !== 'completed')
        throw new GitError(`its block has merged nothing, so it may hold the only result of ${run}`);
      if (await remove(candidate, env, dryRun)) result.removed.push(branch);
      if (!dryRun) rmSync(file, { force: true });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      result.kept.push({ branch, reason: error.message });
    }
  }
  return result;
}

/** Returns whether anything was left to remove. Throws if that is more than the block left. */
async function remove(candidate: Candidate, env: Record<string, string>, dryRun: boolean): Promise<boolean> {
  const { branch, commit, origin } = candidate;
  if (!existsSync(candidate.repository)) return false;
  // The block may have stood in a worktree that is gone.
  const repository = await Repository.around(
    existsSync(origin) ? origin : dirname(candidate.repository),
    env,
  );
  const worktree = Worktree.recorded(repository, branch);
  const tip = await repository.git.tipOf(branch);
  if (!worktree) return false;
  const isUntouched = (tip ?? commit) === commit && (!worktree.isWhole || (await worktree.holdsOnly(commit)));
  if (!isUntouched || (worktree.isWhole && (await worktree.unreachableCommits()).length > 0))
    throw new GitError(`it has changed since its block ended. Its worktree is ${worktree.state.path}`);
  const checkout = await repository.git.checkoutOf(branch);
  if (checkout && checkout !== worktree.state.path) throw new GitError(`it is checked out in ${checkout}`);
  if (!dryRun) await worktree.remove(commit);
  return true;
}

function read(file: string): Candidate | undefined {
  return candidateSchema.safeParse(readJson(file)).data;
}

function folderOf(home: Home): string {
  return join(home.path, 'candidates');
}

function fileOf(home: Home, repository: Repository, branch: string): string {
  return join(folderOf(home), `${keyOf(repository, branch)}.json`);
}
