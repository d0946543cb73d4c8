import type { CompiledFlow } from '../../dsl/compiled-flow';
import { walk } from '../../dsl/walk';
import type { Entry } from '../../interpreter/journal/entry';

/** Whether a `best` block would go on with worktrees that are `kept`, since some of its work is to be done `again`. */
export function reopensBest(flow: CompiledFlow, kept: Entry[], again: Entry[]): boolean {
  const redone = new Set(again.map(({ node }) => node));
  return [...walk(flow.body)].some((block) => {
    if (block.kind !== 'best' || ![...walk(block)].some(({ id }) => redone.has(id))) return false;
    const own = kept.filter(({ node }) => block.branches.some(({ id }) => id === node));
    // The order of a worktree ends with its branch, and with its position in that.
    const begun = new Set(
      own.flatMap(({ effect, order }) => (effect === 'worktree' ? order.slice(0, -2).join() : [])),
    );
    return (
      begun.size > own.filter(({ effect, result, failed }) => effect === 'merge' && result && !failed).length
    );
  });
}
