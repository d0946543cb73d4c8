import { type FlowContext, place } from '../analysis/context';
import { NO_AGENT } from '../analysis/inference';
import { readOptions, type Values } from '../analysis/options';
import { duration, oneOf, wholeNumber } from '../analysis/readers';
import { optionalText } from '../analysis/symbol-table';
import { templateOf } from '../analysis/templates';
import { type CheckpointStep, FALLBACKS, type Label } from '../compiled-flow';
import type { StepItem } from '../syntax/tree';
import { promptOf, siteOf, type StepSite } from './step-site';

const OPTIONS = {
  timeout: duration,
  fallback: oneOf(...FALLBACKS),
  max: wholeNumber(1),
  context: oneOf('none'),
};

const DEFAULT_PASSES = 5;
const ASKS_BY_NAME = /review|approv|confirm/i;

/** An `@name` that nothing jumps back to. */
export function checkpoint(step: StepSite): CheckpointStep {
  const { symbols, reporter } = step.flow;
  const { name, span, isJumpedTo } = step.item;
  const meant = symbols.entry('checkpoint', name) ? undefined : symbols.meantBy(name);
  if (meant) reporter.report(span, 'name-slip', { name, meant });
  const options = meant ? {} : readOptions(step, step, OPTIONS);
  if (options.max !== undefined && !isJumpedTo) reporter.report(span, 'label-without-jump', { name });
  return question(step, options);
}

/** An `@name` that starts a loop, and its checkpoint if it also pauses. */
export function labelOf(item: StepItem, flow: FlowContext): [Label] | [Label, CheckpointStep] {
  const step = siteOf(item, flow);
  const { max = DEFAULT_PASSES, ...options } = readOptions(step, step, OPTIONS);
  const label: Label = { kind: 'label', ...step.base, maxPasses: max };
  flow.openLabels.add(item);
  flow.reachableLabels.set(item, label.id);
  flow.variables.startLoop(item);
  if (!pauses(item, flow)) {
    const hasMore = item.capture ?? options.timeout ?? options.fallback;
    if (hasMore) flow.reporter.report(item.span, 'label-does-not-pause', { name: item.name });
    flow.variables.capture(item, NO_AGENT);
    return [label];
  }
  const pause = { ...question(step, options), ...place(item.span, flow), capture: item.capture?.text };
  flow.previous = NO_AGENT;
  flow.variables.capture(item, NO_AGENT);
  return [label, pause];
}

export function pauses({ name, token }: StepItem, { symbols }: FlowContext): boolean {
  return (
    token.prompt !== undefined || symbols.entry('checkpoint', name) !== undefined || ASKS_BY_NAME.test(name)
  );
}

function question(step: StepSite, { timeout, fallback, context }: Values<typeof OPTIONS>): CheckpointStep {
  const { symbols } = step.flow;
  const entry = symbols.entry('checkpoint', step.item.name);
  if (entry) symbols.countUse(entry, step.item.span);
  const prompt = promptOf(step) ?? templateOf((entry && optionalText(entry, 'prompt'))?.pieces ?? [], step);
  return { kind: 'checkpoint', ...step.base, prompt, context, timeoutMs: timeout, fallback };
}
