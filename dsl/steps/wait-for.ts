import { readOptions } from '../analysis/options';
import { duration, fixed } from '../analysis/readers';
import type { WaitForStep } from '../compiled-flow';
import { refuseForm, refusePrompt, type StepSite } from './step-site';

const OPTIONS = {
  name: fixed(
    'the name of an event, such as `ci`: up to 100 letters, digits, `_`, `-`, `.`, `:` or `/`',
    (text) => (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:/-]{0,99}$/u.test(text) ? text : undefined),
  ),
  timeout: duration,
};

export function waitFor(step: StepSite): WaitForStep {
  const options = readOptions(step, step, OPTIONS, 'name');
  if ('name' in options) refusePrompt(step);
  else refuseForm(step, '@wait-for(ci, timeout=1h):result');
  return { kind: 'wait-for', ...step.base, event: options.name ?? '', timeoutMs: options.timeout };
}
