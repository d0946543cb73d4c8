import type { Arm, Choice, Condition, Jump, Node, Parallel, Sequence, Test } from '../compiled-flow';
import { lineOf, type Span, textOf } from '../source/source';
import { stepOf } from '../steps';
import { labelOf, pauses } from '../steps/checkpoint';
import type { ConditionToken } from '../syntax/tokens';
import {
  type ActionItem,
  type ChoiceItem,
  endsInJump,
  type GroupItem,
  type Item,
  type JumpItem,
  keywordOf,
  type ParallelItem,
} from '../syntax/tree';
import { conditionOf } from './conditions';
import { type FlowContext, place } from './context';
import { NO_AGENT, type Origin } from './inference';
import { readOptions } from './options';
import type { Site } from './templates';

export function sequenceOf(items: Item[], span: Span, flow: FlowContext): Sequence {
  const { id, at } = place(span, flow);
  const sequence: Sequence = { kind: 'sequence', id, at, items: [] };
  for (const [index, item] of items.entries()) {
    const end = endOfTheLine(items[index - 1]);
    if (end) flow.reporter.report(item.span, 'never-runs', { after: end });
    if (item.kind === 'step' && item.isJumpedTo) sequence.items.push(...labelOf(item, flow));
    else sequence.items.push(capturedNodeOf(item, flow));
  }
  for (const item of items) if (item.kind === 'step') flow.openLabels.delete(item);
  if (sequence.items.some(defers)) sequence.cleansUp = true;
  return sequence;
}

/** Compiles an item that stands in no sequence, such as a branch. */
export function nodeOf(item: Item, flow: FlowContext): Node {
  const node = capturedNodeOf(item, flow);
  if (node.kind === 'defer') flow.reporter.report(item.span, 'defer-as-branch');
  return node;
}

/** Compiles one item, and leaves it as `flow.previous`. */
function capturedNodeOf(item: Item, flow: FlowContext): Node {
  const node = uncapturedNodeOf(item, flow);
  if (item.capture) node.capture = item.capture.text;
  flow.observer?.item(flow, item, node);
  flow.variables.capture(item, flow.previous ?? NO_AGENT);
  return node;
}

/** Lets a block put something around each of its branches or arms. */
type Wrap<N extends Node> = (span: Span, compile: () => N) => N;

/** Each branch starts from what ran before the group. */
export function branchesOf(
  parallel: ParallelItem,
  flow: FlowContext,
  wrap: Wrap<Node> = (_, compile) => compile(),
): { branches: Node[]; origins: Origin[] } {
  const before = flow.previous;
  const origins: Origin[] = [];
  const branches = flow.variables.inBranches(parallel, (branch) => {
    flow.previous = before;
    const node = withoutJumpsOut(flow, () =>
      wrap(branch.span, () =>
        branch.kind === 'choice' ? sequenceOf([branch], branch.span, flow) : nodeOf(branch, flow),
      ),
    );
    origins.push(flow.previous ?? NO_AGENT);
    return node;
  });
  return { branches, origins };
}

export function withoutJumpsOut<T>(flow: FlowContext, compile: () => T): T {
  const outside = flow.reachableLabels;
  flow.reachableLabels = new Map();
  const result = compile();
  flow.reachableLabels = outside;
  return result;
}

export function armsOf(
  choice: ChoiceItem,
  flow: FlowContext,
  decide: (token: ConditionToken, site: Site) => Condition,
  wrap: Wrap<Sequence> = (_, compile) => compile(),
): Arm[] {
  const subject = flow.previous;
  const tests = choice.arms.map((arm) =>
    arm.tests.map((item): Test => {
      const condition = decide(item.token, { flow, item });
      flow.variables.capture(item, NO_AGENT);
      return {
        condition,
        text: textOf(item.token.inside).replace(/\s*\n\s*/g, ' '),
        capture: item.capture?.text,
      };
    }),
  );
  const mayRunNone = !tests.some(([test, ...more]) => test?.condition.kind === 'else' && more.length === 0);
  const ends = mayRunNone && subject ? [subject] : [];
  const arms = choice.arms.map(({ tests: [first], items }, index): Arm => {
    const { id, at } = place(first.token.span, flow);
    flow.previous = subject;
    const span = items[0]?.span;
    const body = span && flow.variables.inArm(() => wrap(span, () => sequenceOf(items, span, flow)));
    if (!endsInJump(items.at(-1))) ends.push(flow.previous ?? NO_AGENT);
    return { id, at, tests: tests[index] ?? [], body };
  });
  flow.previous = { kind: 'either', origins: ends };
  return arms;
}

function uncapturedNodeOf(item: Item, flow: FlowContext): Node {
  switch (item.kind) {
    case 'step':
      return stepOf(item, flow);
    case 'jump':
      return jumpOf(item, flow);
    case 'action':
      return actionOf(item, flow);
    case 'group':
      return item.header ? flow.compileBlock(item, item.header) : groupOf(item, flow);
    case 'parallel':
      return parallelOf(item, item.span, flow);
    case 'choice':
      return choiceOf(item, flow);
    case 'broken':
      flow.previous = NO_AGENT;
      return sequenceOf([], item.span, flow);
  }
}

/** An arm has no brackets of its own, so what it defers waits for those around the choice. */
function choiceOf(item: ChoiceItem, flow: FlowContext): Choice {
  const choice: Choice = { kind: 'choice', ...place(item.span, flow), arms: armsOf(item, flow, conditionOf) };
  for (const { body } of choice.arms) delete body?.cleansUp;
  return choice;
}

function defers(node: Node): boolean {
  return node.kind === 'choice'
    ? node.arms.some(({ body }) => body?.items.some(defers))
    : node.kind === 'defer';
}

/** A group that ends in a `defer` was most likely meant to leave its clean-up to the steps after it. */
function doubtLastDefer(items: Item[], flow: FlowContext): void {
  const last = items.at(-1);
  if (last?.kind === 'choice') for (const arm of last.arms) doubtLastDefer(arm.items, flow);
  if (last?.kind === 'group' && last.header && keywordOf(last.header) === 'defer')
    flow.reporter.report(last.span, 'defer-ends-group');
}

function groupOf({ items, span }: GroupItem, flow: FlowContext): Node {
  const [only] = items;
  doubtLastDefer(items, flow);
  return items.length === 1 && only?.kind === 'parallel'
    ? parallelOf(only, span, flow)
    : sequenceOf(items, span, flow);
}

function parallelOf(parallel: ParallelItem, span: Span, flow: FlowContext): Parallel {
  const start = place(span, flow);
  const { branches, origins } = branchesOf(parallel, flow);
  flow.previous = { kind: 'branches', origins };
  return { kind: 'parallel', ...start, branches };
}

function actionOf(item: ActionItem, flow: FlowContext): Sequence {
  const { name, token, items, span } = item;
  readOptions({ owner: name, options: token.options?.list }, { flow, item }, {});
  if (token.prompt) flow.reporter.report(token.prompt.span, 'takes-no-prompt', { name });
  doubtLastDefer(items, flow);
  return sequenceOf(items, span, flow);
}

function jumpOf({ name, span, target }: JumpItem, flow: FlowContext): Jump {
  const label = flow.reachableLabels.get(target);
  const line = lineOf(target.span);
  if (!flow.openLabels.has(target)) flow.reporter.report(span, 'jump-in', { name, line });
  else if (label === undefined) flow.reporter.report(span, 'jump-out', { name });
  else if (pauses(target, flow)) flow.reporter.report(span, 'jump-to-checkpoint', { name, line });
  return { kind: 'jump', ...place(span, flow), name, label: label ?? '' };
}

/** The name of an item after which nothing in its sequence can run. */
function endOfTheLine(item: Item | undefined): string | undefined {
  const ends = item?.kind === 'jump' || (item?.kind === 'step' && keywordOf(item.token) === '@stop');
  return ends ? item.name : undefined;
}
