import { builtIn } from '../analysis/agents';
import { readOptions } from '../analysis/options';
import { model } from '../analysis/readers';
import { optionalText } from '../analysis/symbol-table';
import { templateOf } from '../analysis/templates';
import type { GuardStep } from '../compiled-flow';
import type { Entry } from '../source/entries';
import { refusePrompt, type StepSite } from './step-site';

export function guard(step: StepSite, entry: Entry): GuardStep {
  const { flow } = step;
  const error = optionalText(entry, 'error');
  refusePrompt(step);
  flow.symbols.countUse(entry, step.item.span);
  return {
    kind: 'guard',
    ...step.base,
    agent: flow.agents.keyOf(builtIn('Explore', flow)),
    check: templateOf(flow.symbols.required(entry, 'check').pieces, step, 'warn'),
    error: error && templateOf(error.pieces, step),
    model: readOptions(step, step, { model }, 'model').model ?? flow.document.frontMatter.model,
  };
}
