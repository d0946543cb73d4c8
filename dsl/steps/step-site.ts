import { type FlowContext, place } from '../analysis/context';
import type { Written } from '../analysis/options';
import { type Site, templateOf, type WhenUncaptured } from '../analysis/templates';
import type { Position, Template } from '../compiled-flow';
import type { StepItem } from '../syntax/tree';

/** A step, where it stands. */
export interface StepSite extends Site, Written {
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

export function refusePrompt({ flow, item: { token, name } }: StepSite): void {
  if (token.prompt) flow.reporter.report(token.prompt.span, 'takes-no-prompt', { name });
}

export function refuseForm({ flow, item: { span, name } }: StepSite, form: string): void {
  flow.reporter.report(span, 'wrong-form', { name, form });
}
