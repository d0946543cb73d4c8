import { readOptions } from '../analysis/options';
import { duration, orVariable, template } from '../analysis/readers';
import type { FailStep, NotifyStep, StopStep, Template, ValueStep, WaitStep } from '../compiled-flow';
import type { Option } from '../syntax/data';
import { argumentsOf, promptOf, refuseForm, refusePrompt, type StepSite } from './step-site';

export function wait(step: StepSite): WaitStep {
  const options = promptAsOption(step);
  if (options.length === 0) refuseForm(step, '@wait("10m")');
  const { time = 0 } = readOptions({ ...step, options }, step, { time: orVariable(duration) }, 'time');
  return { kind: 'wait', ...step.base, ms: time };
}

export function notify(step: StepSite): NotifyStep {
  return { kind: 'notify', ...step.base, message: messageOf(step) };
}

export function value(step: StepSite): ValueStep {
  const text = promptOf(step);
  const hasFields = Boolean(step.options?.length);
  if (hasFields === (text !== undefined)) refuseForm(step, '@value:"some text" or @value(field={x})');
  return { kind: 'value', ...step.base, value: text ? { text } : { fields: argumentsOf(step) } };
}

export function fail(step: StepSite): FailStep {
  return { kind: 'fail', ...step.base, message: messageOf(step) };
}

export function stop(step: StepSite): StopStep {
  readOptions(step, step, {});
  refusePrompt(step);
  return { kind: 'stop', ...step.base };
}

function messageOf(step: StepSite): Template {
  return (
    readOptions({ ...step, options: promptAsOption(step) }, step, { message: template }, 'message').message ??
    []
  );
}

/** These steps take one value, in parentheses or after a colon. */
function promptAsOption({ options = [], item }: StepSite): Option[] {
  const { prompt } = item.token;
  return prompt
    ? [...options, { value: { kind: 'text', text: prompt, bare: false, span: prompt.span } }]
    : options;
}
