import type { ValueStep } from '../compiled-flow';
import { argumentsOf } from './arguments';
import { promptOf, refuseForm, type StepSite } from './step-site';

export function value(step: StepSite): ValueStep {
  const text = promptOf(step);
  const hasFields = Boolean(step.options?.length);
  if (hasFields === (text !== undefined)) refuseForm(step, '@value:"some text" or @value(field={x})');
  return { kind: 'value', ...step.base, value: text ? { text } : { fields: argumentsOf(step) } };
}
