import type { Parallel } from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import { settleAll } from '../halt';
import type { Outcome } from '../outcome';

export async function runParallel(group: Parallel, frame: Frame, previous: Outcome): Promise<Outcome> {
  const fork = frame.lane.next(group);
  const branches = group.branches.map((node, index) => ({
    node,
    frame: { ...frame, scope: frame.scope.child(), lane: frame.lane.branch(fork, index) },
  }));
  try {
    return await settleAll(branches.map((branch) => frame.run(branch.node, branch.frame, previous)));
  } finally {
    // In source order, so that timing never decides what a variable holds.
    for (const branch of branches) frame.scope.adopt(branch.frame.scope);
  }
}
