import type { Race } from '../../dsl/compiled-flow';
import { hasDefer } from '../../dsl/walk';
import type { Frame } from '../frame';
import { joined, type Outcome } from '../outcome';

export async function runRace(race: Race, frame: Frame, previous: Outcome): Promise<Outcome> {
  const fork = frame.lane.next(race);
  const lane = frame.lane.racing(fork);
  let over = false;
  let winner: number | undefined;
  const report = (isEnding?: true): void =>
    frame.effects.observe({
      type: 'race-over',
      execution: fork,
      winner,
      passes: [...lane.passes.counts],
      isEnding,
    });
  const headStart = frame.effects.headStart?.(fork);
  // Losers that were still cleaning up are replayed, already cancelled, to find what they had deferred.
  const isAbandoned = (): boolean => (over && !headStart?.isEnding) || frame.isAbandoned();
  let endHeadStart = (): void => undefined;
  const allMayStart = new Promise<void>((resolve) => (endHeadStart = resolve));
  void headStart?.over.then(endHeadStart);
  const runners = race.branches.map((node, index) => {
    const scope = frame.scope.child();
    const branch = { ...frame, scope, isAbandoned, lane: lane.branch(fork, index) };
    const work = frame.effects.cancellable(async () => {
      if (headStart && index !== headStart.branch) await allMayStart;
      return frame.run(node, branch, previous);
    });
    return { scope, work };
  });
  const results = runners.map(({ work }) => work.result);

  try {
    winner = await new Promise<number | undefined>((resolve, reject) => {
      const finishes = results.map(async (result, index) => {
        if ((await result).status !== 'passed') return endHeadStart();
        over = true;
        resolve(index);
      });
      Promise.all(finishes).then(() => resolve(undefined), reject);
    });
    if (headStart && winner === headStart.branch && !headStart.isEnding)
      lane.passes.raise(headStart.passes ?? []);
    report((winner !== undefined && hasDefer(race)) || undefined);
    const kept = runners.filter((_, index) => winner === undefined || index === winner);
    for (const { scope } of kept) frame.scope.adopt(scope);
    return await (results[winner ?? -1] ?? Promise.all(results).then(joined));
  } finally {
    // A replay can get to one branch's halt before it gets to what another had deferred.
    over ||= !hasDefer(race);
    endHeadStart();
    for (const { work } of runners) work.cancel();
    // The next step must not start beside a loser that is still ending.
    await Promise.allSettled(results);
    if (winner !== undefined) report();
    frame.lane.passes.raise(lane.passes.counts);
  }
}
