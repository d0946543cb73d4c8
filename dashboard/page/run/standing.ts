import type { Node } from '../../../dsl/compiled-flow';
import { childrenOf, walk } from '../../../dsl/walk';
import type { Run, StepRecord } from '../../../index';
import { hasFailed, isActive } from '../../../protocol/run';

// One box stands for many executions: passes, attempts, items, and all the steps of a called flow.

/** A flow test's steps have only a status. */
export type Execution = Pick<StepRecord, 'node' | 'status'> & Partial<StepRecord>;

export interface Place {
  /** The branch or item that it is in, for each block around it that needs all of them to pass. */
  branches: Record<string, number>;
  /** The same for each `race` or `best` block, which needs only one. */
  rivals: Record<string, number>;
  isCleanUp: boolean;
}

type Placed<T = Execution> = Place & { step: T };

const TOP: Place = { branches: {}, rivals: {}, isCleanUp: false };

/** A step that `resume` passed over counts as passed, though it did not pass. */
export function statusOf({ status, kept, message }: Execution): string {
  return kept && message === 'skipped' ? 'skipped' : status;
}

/**
 * The one that says how they stand: one that is at work, else one that did not pass and that nothing made up for, else
 * the last to pass. `ran` is in the order that they started.
 */
export function telling<T extends Execution>(ran: T[], places: Map<string, Place>): T | undefined {
  const active = ran.find(isActive);
  if (active) return active;
  const placed = ran.map((step): Placed<T> => {
    const place = places.get(step.node) ?? TOP;
    return { ...place, step, branches: { ...place.branches, ...itemsOf(step) } };
  });
  const lapse = (is: (step: T) => boolean): T | undefined =>
    placed.find((one, at) => is(one.step) && !wentOn(one, placed.slice(at + 1)) && !wasBeaten(one, placed))
      ?.step;
  return (
    lapse(hasFailed) ??
    lapse(({ status }) => status === 'cancelled') ??
    ran.findLast(({ status }) => status === 'passed')
  );
}

/** A later step in its own thread is a retry, or deals with the failure. A clean-up comes either way. */
function wentOn(from: Placed, later: Placed[]): boolean {
  return later.some(
    ({ step, branches, rivals, isCleanUp }) =>
      (!isCleanUp || step.node === from.step.node) &&
      !differ(branches, from.branches) &&
      !differ(rivals, from.rivals),
  );
}

/** Another branch of its `race` or `best` block passed. */
function wasBeaten(loser: Placed, all: Placed[]): boolean {
  return Object.keys(loser.rivals).some((block) => {
    const rivals = all.filter((one) => block in one.rivals && !differ(one.branches, loser.branches));
    const lastOfEach = new Map(rivals.map((one) => [one.rivals[block], one.step]));
    return [...lastOfEach.values()].some(({ status }) => status === 'passed');
  });
}

/**
 * The block at which the run failed, if no step did, as when a worktree cannot be merged. The error names only the
 * block's kind. Of several, it is the one whose branch the error names, or the only one that the last step has
 * not left behind. In doubt, none is marked.
 */
export function failedBlock(
  { status, error }: Pick<Run, 'status' | 'error'>,
  steps: Execution[],
  body: Node,
): string | undefined {
  if (status !== 'failed' || steps.some((step) => hasFailed(step) && step.name === error?.step))
    return undefined;
  const nodes = [...walk(body)];
  const named = nodes.filter((node) => (node.kind === 'call' ? node.name : node.kind) === error?.step);
  const places = placesIn(body);
  const last = nodes.findIndex(({ id }) => id === steps.at(-1)?.node);
  const here = places.get(nodes[last]?.id ?? '') ?? TOP;
  const isLeftBehind = (block: Node): boolean => {
    const { branches, rivals } = places.get(block.id) ?? TOP;
    const isBeside = differ(branches, here.branches) || differ(rivals, here.rivals);
    return !isBeside && !here.isCleanUp && nodes.indexOf(block) + [...walk(block)].length <= last;
  };
  const words = new Set(error?.message.split(/[\s`,:]+|\.(?!\S)/));
  const onBranch = new Set(steps.flatMap(({ node, branch }) => (branch && words.has(branch) ? node : [])));
  const suspects = [
    named,
    named.filter((block) => [...walk(block)].some(({ id }) => onBranch.has(id))),
    named.filter((block) => !isLeftBehind(block)),
  ];
  return suspects.find(({ length }) => length === 1)?.[0]?.id;
}

/** By node. */
export function placesIn(node: Node, place = TOP, all = new Map<string, Place>()): Map<string, Place> {
  all.set(node.id, place);
  for (const [index, child] of childrenOf(node).entries()) {
    const inner = { ...place, isCleanUp: place.isCleanUp || node.kind === 'defer' };
    if (node.kind === 'parallel') inner.branches = { ...place.branches, [node.id]: index };
    if (node.kind === 'race' || (node.kind === 'best' && child !== node.pick))
      inner.rivals = { ...place.rivals, [node.id]: index };
    placesIn(child, inner, all);
  }
  return all;
}

/** Whether some block has the two in different branches. */
function differ(left: Record<string, number>, right: Record<string, number>): boolean {
  return Object.entries(left).some(([block, index]) => (right[block] ?? index) !== index);
}

/** The item that it is in, for each pass of an `each` around it. Its id names them, as in `2~3.0/4`. */
function itemsOf({ id = '' }: Execution): Record<string, number> {
  return Object.fromEntries(
    [...id.matchAll(/([^/]+)\.(\d+)\//g)].map(([, block = '', index]) => [block, Number(index)]),
  );
}
