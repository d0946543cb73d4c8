import type { CompiledFlow } from '../../dsl/compiled-flow';
import { walk } from '../../dsl/walk';
import type { StepRecord } from '../../protocol/run';

/** The branches of the worktrees in a `best` or a `race` that have not won, or not yet. */
export function losingBranches(
  flow: CompiledFlow,
  steps: StepRecord[],
  merged: Map<string, string>,
): Set<string> {
  const losers = new Set<string>();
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
