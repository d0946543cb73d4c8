import type { Best, Checkout, Worktree } from '../../dsl/compiled-flow';
import type { Execution, Work } from '../effects';
import type { Frame } from '../frame';
import { Halt, settleAll } from '../halt';
import { failed, joined, type Outcome } from '../outcome';
import type { Scope } from '../scope';
import { type Candidate, runPick } from '../steps/pick';
import { failingOnBadValue } from '../steps/step';
import { isObject } from '../values';
import { armsThatHold } from './choice';
import { openWorktree } from './worktree';

/** All the diffs of one block together, so that a model's context holds them. */
const DIFF_CHARS = 200_000;

/** A branch that takes part. It has `checkout` once its worktree is made, and `work` if it has passed. */
interface Entrant extends Pick<Candidate, 'number' | 'label' | 'agents'> {
  node: Worktree;
  scope: Scope;
  checkout?: Checkout;
  work?: Work;
  /** It ended with a failure that would end any other run, such as a wrong key. */
  isFatal?: boolean;
}

export async function runBest(block: Best, frame: Frame, previous: Outcome): Promise<Outcome> {
  const { effects, lane, scope } = frame;
  const entrants = await entrantsOf(block, frame, previous);
  if (entrants.length === 0) return failed('best', 'no branch takes part, since no condition holds');
  const fork = lane.next(block);
  if (fork.checkout) {
    // The branches start from the last commit, and this worktree is Tenuto's own to commit.
    const { passed, error } = await effects.commitWorktree({ execution: fork });
    if (!passed) return failed('best', error ?? 'the worktree around it was not committed');
  }

  const diffChars = Math.floor(DIFF_CHARS / entrants.length);
  const { branches: outcomes = [] } = await settleAll(
    entrants.map((entrant) => compete(entrant, fork, diffChars, frame, previous)),
  );
  const candidates = entrants.flatMap(({ work, checkout, ...entrant }, index) => {
    const outcome = outcomes[index];
    return work && checkout && outcome ? { ...entrant, work, checkout, outcome } : [];
  });
  if (candidates.length === 0) {
    for (const entrant of entrants) scope.adopt(entrant.scope);
    const failure = nonePassed(entrants, outcomes);
    // No arm or loop can help then.
    if (entrants.every(({ isFatal }) => isFatal)) throw new Halt(failure, true);
    return failure;
  }

  const picked = await runPick(block.pick, candidates, frame, previous);
  const winner = candidates.find(({ number }) => number === picked.output);
  if (picked.status !== 'passed' || !winner) return picked;
  scope.adopt(winner.scope);
  const rivals = entrants.flatMap(({ checkout }) =>
    checkout && checkout !== winner.checkout ? checkout.branch : [],
  );
  // It comes after the pick, so a resume that picks again merges again.
  const merge = await effects.mergeWorktree(lane.within(winner.checkout).next(winner.node), rivals);
  return merge.passed
    ? winner.outcome
    : failed('best', merge.error ?? 'it was not merged', winner.outcome.output);
}

async function entrantsOf(block: Best, frame: Frame, previous: Outcome): Promise<Entrant[]> {
  const arms = block.arms?.map((arm, index) => ({ ...arm, body: block.branches[index]?.body }));
  const holding =
    arms && new Set((await armsThatHold({ ...block, arms }, frame, previous)).map(({ body }) => body));
  return block.branches
    .map((node, index) => ({
      node,
      number: String(index + 1),
      label: block.labels[index] ?? '',
      agents: block.agents?.[index] ?? [],
      scope: frame.scope.child(),
    }))
    .filter(({ node }) => holding?.has(node.body) ?? true);
}

/** Runs one branch, and commits what it did, also if it failed. */
function compete(
  entrant: Entrant,
  fork: Execution,
  diffChars: number,
  frame: Frame,
  previous: Outcome,
): Promise<Outcome> {
  const { node, number, scope } = entrant;
  const own = { ...frame, scope, lane: frame.lane.branch(fork, Number(number) - 1) };
  return failingOnBadValue('best', async () => {
    const checkout = await openWorktree(node, own);
    if ('status' in checkout) return checkout;
    entrant.checkout = checkout;
    const lane = own.lane.within(checkout);
    const outcome = await frame.run(node.body, { ...own, lane }, previous).catch((error: unknown) => {
      // A branch that gives up, or whose program is logged out, must not take the others with it.
      if (!(error instanceof Halt)) throw error;
      entrant.isFatal = error.fatal;
      return error.outcome;
    });
    const { output, error } = await frame.effects.commitWorktree({ execution: lane.next(node), diffChars });
    if (outcome.status !== 'passed') return outcome;
    if (!isObject(output)) return failed('best', error ?? 'its work was not committed', outcome.output);
    entrant.work = output as unknown as Work;
    return outcome;
  });
}

function nonePassed(entrants: Entrant[], outcomes: Outcome[]): Outcome {
  const reasons = entrants.map((entrant, index) => `${entrant.label}: ${outcomes[index]?.failure?.message}`);
  const message = ['no branch passed, so nothing was merged', ...reasons].join('\n');
  return { ...joined(outcomes), failure: { step: 'best', message } };
}
