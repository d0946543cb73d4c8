import { readOptions } from '../analysis/options';
import { duration, listOfEach, oneOf, template, yesOrNo } from '../analysis/readers';
import { formFields } from '../analysis/shapes';
import { fixedText } from '../analysis/templates';
import type { AskStep, Template } from '../compiled-flow';
import { promptOf, type StepSite } from './step-site';

const OPTIONS = {
  choices: listOfEach(template),
  default: template,
  secret: yesOrNo,
  fields: formFields,
  context: oneOf('none'),
  timeout: duration,
  fallback: oneOf('skip', 'notify', 'abort'),
};

export function ask(step: StepSite): AskStep {
  const { timeout, choices, ...options } = readOptions(step, step, OPTIONS);
  if (choices?.length && options.default) checkDefault(options.default, choices, step);
  return {
    kind: 'ask',
    ...step.base,
    prompt: promptOf(step) ?? [],
    timeoutMs: timeout,
    choices: choices?.length ? choices : undefined,
    ...options,
  };
}

function checkDefault(fallback: Template, offered: Template[], { flow, item }: StepSite): void {
  const value = fixedText(fallback);
  const choices = offered.flatMap((choice) => fixedText(choice) ?? []);
  if (value === undefined || choices.length < offered.length || choices.includes(value)) return;
  flow.reporter.report(item.token.options?.span ?? item.span, 'default-is-no-choice', { value, choices });
}
