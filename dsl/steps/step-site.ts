import { type FlowContext, place } from '../analysis/context';
import type { WrittenOptions } from '../analysis/options';
import { argumentOf, type Site, templateOf, type WhenUncaptured } from '../analysis/templates';
import type { Argument, Position, Template } from '../compiled-flow';
import type { StepItem } from '../syntax/tree';

/** A step, where it stands. */
export interface StepSite extends Site, WrittenOptions {
  item: StepItem;
  /** The fields that every step has. */
  base: { id: string; at: Position; name: string };
}

export function siteOf(item: StepItem, flow: FlowContext): StepSite {
  const { id, at } = place(item.span, flow);
  return {
    flow,
    item,
    owner: item.name,
    options: item.token.options?.list,
    base: { id, at, name: item.name },
  };
}

export function promptOf(step: StepSite, uncaptured?: WhenUncaptured): Template | undefined {
  const { prompt } = step.item.token;
  return prompt && templateOf(prompt.pieces, step, uncaptured);
}

/** Options whose names are not ours to fix, as for an MCP tool or a called flow. */
export function argumentsOf(step: StepSite): Record<string, Argument> {
  const { reporter } = step.flow;
  const values = new Map<string, Argument>();
  for (const { name, value } of step.options ?? []) {
    if (!name) reporter.report(value.span, 'unnamed-option', { step: step.owner });
    else if (values.has(name.text)) reporter.report(name.span, 'repeated-option', { name: name.text });
    else values.set(name.text, argumentOf(value, step));
  }
  return Object.fromEntries(values);
}

export function refusePrompt({ flow, item: { token, name } }: StepSite): void {
  if (token.prompt) flow.reporter.report(token.prompt.span, 'takes-no-prompt', { name });
}

export function refuseForm({ flow, item: { span, name } }: StepSite, form: string): void {
  flow.reporter.report(span, 'wrong-form', { name, form });
}
