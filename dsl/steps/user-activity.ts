import { readOptions } from '../analysis/options';
import { duration, fixed, wholeNumber } from '../analysis/readers';
import type { UserActivityStep } from '../compiled-flow';
import type { Option } from '../syntax/data';
import { keywordOf, type StepItem } from '../syntax/tree';
import { argumentsOf, refuseForm, refusePrompt, type StepSite } from './step-site';

const OPTIONS = {
  timeout: duration,
  heartbeat: duration,
  retry: wholeNumber(0),
  activity_type: fixed('the name of an activity', (text) => text || undefined),
};

const ARGUMENTS = {
  queue: { expected: 'the task queue of your worker' },
  args: { expected: 'a list of all its arguments' },
};

/** `activity` alone is a name like any other, which an agent or a tool may have. */
export function isUserActivity({ token }: StepItem): boolean {
  return keywordOf(token) === 'activity' && token.segments.length > 1;
}

export function userActivity(step: StepSite): UserActivityStep {
  const { item, options = [] } = step;
  const isOurs = ({ name }: Option): boolean => Object.hasOwn(OPTIONS, name?.text ?? '');
  const named = item.name.slice('activity:'.length);
  const {
    timeout,
    heartbeat,
    retry,
    activity_type: activity = named,
  } = readOptions({ ...step, options: options.filter(isOurs) }, step, OPTIONS);
  const given = argumentsOf({ ...step, options: options.filter((option) => !isOurs(option)) });
  const { queue, args, ...fields } = given;
  step.flow.observer?.options(step.flow, item, ARGUMENTS);
  refusePrompt(step);
  if (!queue) refuseForm(step, `${item.name}(queue="…")`);
  else if (args && Object.keys(fields).length > 0) step.flow.reporter.report(item.span, 'fields-beside-args');
  const limits = { timeoutMs: timeout, heartbeatMs: heartbeat, retries: retry };
  return { kind: 'activity', ...step.base, activity, arguments: given, limits };
}
