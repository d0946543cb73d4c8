import { argumentOf } from '../analysis/templates';
import type { Argument } from '../compiled-flow';
import type { StepSite } from './step-site';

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
