import { walk } from '../../dsl/walk';
import type { RunFiles } from './run-files';

/** The branches of the worktrees in a `best` or a `race` that have not won, or not yet. */
export async function losingBranches(files: RunFiles): Promise<Set<string>> {
  const { steps } = files.run;
  const losers = new Set<string>();
  const flow = steps.some(({ branch }) => branch) && (await files.handle.reader.flow(files.info));
  if (!flow) return losers;
  const merged = await files.merges();
  for (const block of walk(flow.body)) {
    if (block.kind !== 'best' && block.kind !== 'race') continue;
    for (const worktree of walk(block)) {
      if (worktree.kind !== 'worktree') continue;
      const nodes = new Set([...walk(worktree.body)].map(({ id }) => id));
      // The winner of a race is not merged either if its block has `merge=false`.
      const wouldBeMerged = block.kind === 'best' || worktree.merge;
      for (const { node, branch, status } of steps)
        if (branch && nodes.has(node) && !merged.has(branch) && (wouldBeMerged || status === 'cancelled'))
          losers.add(branch);
    }
  }
  return losers;
}
