import { anything } from '../analysis/readers';
import type { OperationStep } from '../compiled-flow';
import { nearest } from '../spelling';
import { argumentsOf, refusePrompt, type StepSite } from './step-site';

export function operation(step: StepSite): OperationStep {
  const { flow, item, owner, options = [] } = step;
  const name = item.name.slice('tenuto:'.length);
  const { operations } = flow.host;
  const known = operations.get(name);
  flow.observer?.options(flow, item, Object.fromEntries((known ?? []).map((name) => [name, anything])));
  refusePrompt(step);
  if (!known)
    flow.reporter.report(item.span, 'unknown-operation', { name, meant: nearest(name, operations.keys()) });
  for (const { name: given } of options) {
    if (known && given && !known.includes(given.text))
      flow.reporter.report(given.span, 'unknown-option', { name: given.text, step: owner, known });
  }
  return { kind: 'operation', ...step.base, operation: name, arguments: argumentsOf(step) };
}
