import { builtIn } from '../analysis/agents';
import { conditionOf } from '../analysis/conditions';
import { place } from '../analysis/context';
import { type Reader, readOptions, type Values } from '../analysis/options';
import { dollars, duration, model, template } from '../analysis/readers';
import { armsOf, branchesOf, nodeOf, sequenceOf } from '../analysis/structure';
import { fixedText, templateOf } from '../analysis/templates';
import type { Best, Node, Sequence, Template, Worktree } from '../compiled-flow';
import type { Span } from '../source/source';
import { walk } from '../walk';
import type { BlockSite } from './block-site';
import { setUpCommand } from './worktree';

const HUMAN = 'human';
const USUAL_MEASURE = 'It is correct and complete, and then it is the simplest.';
/** For work in the block that has no `timeout`. All wait for the slowest branch, and a rate limit can last for days. */
const STEP_TIMEOUT_MS = 2 * 3_600_000;
const PICK_TIMEOUT_MS = 30 * 60_000;

/** Any other bare word may be a slip of `human`, which must not hand a person's decision to a model. */
const measure: Reader<Template | typeof HUMAN> = {
  expected: '`human`, or a text in quotes that says what is best, as in `by="the smallest correct change"`',
  read(data, site) {
    if (data.kind === 'word') return data.word.toLowerCase() === HUMAN ? HUMAN : undefined;
    if (data.kind !== 'text') return undefined;
    const text = templateOf(data.text.pieces, site, data.bare ? 'refuse' : 'warn');
    const fixed = fixedText(text)?.trim().toLowerCase();
    if (fixed === '') return undefined;
    return fixed === HUMAN ? HUMAN : text;
  },
};

const OPTIONS = {
  by: measure,
  from: template,
  setup: setUpCommand,
  model,
  budget: dollars,
  timeout: duration,
};

export function best(block: BlockSite): Best {
  const { flow, item } = block;
  const start = { kind: 'best', ...place(item.span, flow) } as const;
  const options = readOptions(block, block, OPTIONS, 'by');

  const inWorktree = (span: Span, compile: () => Node): Worktree => {
    const { id, at } = place(span, flow);
    const inside = flow.conversations.inWorktree(id, compile);
    const body: Sequence =
      inside.kind === 'sequence' ? inside : { kind: 'sequence', id: flow.nextId(), at, items: [inside] };
    return { kind: 'worktree', id, at, from: options.from, setup: options.setup, merge: false, body };
  };
  const entrants = entrantsOf(block, inWorktree);
  for (const node of entrants.branches.flatMap((branch) => [...walk(branch)]))
    if (node.kind === 'agent' || node.kind === 'guard' || node.kind === 'command')
      node.timeoutMs ??= STEP_TIMEOUT_MS;
  const agents = entrants.branches.map(agentsOf);
  return {
    ...start,
    ...entrants,
    agents,
    labels: entrants.branches.map(labelOf),
    pick: pickOf(block, options),
  };
}

function agentsOf(branch: Worktree): string[] {
  return [...new Set([...walk(branch)].flatMap((node) => (node.kind === 'agent' ? node.agent : [])))];
}

/** A branch is known by its number and its first step. */
function labelOf(branch: Worktree, index: number): string {
  for (const node of walk(branch))
    if ('name' in node && node.kind !== 'label') return `branch ${index + 1} (${node.name})`;
  return `branch ${index + 1}`;
}

function entrantsOf(
  { flow, item }: BlockSite,
  inWorktree: (span: Span, compile: () => Node) => Worktree,
): Pick<Best, 'branches' | 'arms'> {
  const [only, ...more] = item.items;
  if (!only || more.length > 0) {
    if (only) flow.reporter.report(item.span, 'best-of-sequence');
    return { branches: [inWorktree(item.span, () => sequenceOf(item.items, item.span, flow))] };
  }
  const branches: Worktree[] = [];
  const enter = (span: Span, compile: () => Node): Sequence => {
    const branch = inWorktree(span, compile);
    branches.push(branch);
    return branch.body;
  };
  if (only.kind === 'choice') {
    const arms = armsOf(only, flow, conditionOf, enter);
    if (branches.length < arms.length) flow.reporter.report(item.span, 'empty-arm');
    return { branches, arms: arms.map(({ body, ...arm }) => arm) };
  }
  if (only.kind === 'parallel') {
    const guarded = only.branches.find(({ kind }) => kind === 'choice');
    if (guarded) flow.reporter.report(guarded.span, 'best-of-some-arms');
    flow.previous = { kind: 'either', origins: branchesOf(only, flow, enter).origins };
  } else enter(only.span, () => nodeOf(only, flow));
  return { branches };
}

function pickOf({ flow, item }: BlockSite, options: Values<typeof OPTIONS>): Best['pick'] {
  const { by = [USUAL_MEASURE], timeout: timeoutMs, budget: budgetUsd } = options;
  const base = { ...place(item.span, flow), name: 'best', timeoutMs };
  if (by === HUMAN) {
    if ((options.model ?? budgetUsd) !== undefined)
      flow.reporter.report(item.span, 'best-by-human-has-no-model');
    return { kind: 'ask', ...base, prompt: ['Which branch should be merged?'] };
  }
  return {
    kind: 'agent',
    ...base,
    timeoutMs: timeoutMs ?? PICK_TIMEOUT_MS,
    agent: flow.agents.keyOf(builtIn('code-reviewer', flow)),
    prompt: by,
    context: 'always',
    model: options.model ?? flow.document.frontMatter.model,
    budgetUsd,
  };
}
