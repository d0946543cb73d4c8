import type { UserActivityStep, Value } from '../../dsl/compiled-flow';
import type { UserActivityCall } from '../../protocol/user-activities';
import type { ActivityCall } from '../effects';
import { asText } from '../values';

const DEFAULT_TIMEOUT_MS = 3_600_000;

/** `args` may still be the token of a large list. */
export type UserActivityRequest = Omit<UserActivityCall, 'args'> & { args: Value };

export function userActivity(
  { activity, limits }: UserActivityStep,
  values: Record<string, Value>,
): ActivityCall<'callUserActivity', UserActivityRequest> {
  const { queue = '', args: listed, ...fields } = values;
  const args = listed ?? (Object.keys(fields).length > 0 ? [fields] : []);
  const { timeoutMs = DEFAULT_TIMEOUT_MS, heartbeatMs, retries = 0 } = limits;
  return {
    activity: 'callUserActivity',
    input: { activity, queue: asText(queue), args, timeoutMs, heartbeatMs, retries },
    mayWrite: false,
    identity: [activity, values],
  };
}
