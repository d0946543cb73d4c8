import type { OperationStep, Value } from '../../dsl/compiled-flow';
import type { ActivityCall } from '../effects';
import type { Outcome } from '../outcome';

/** A `tenuto:name(…)` step, as its flow calls it. */
export interface OperationCall {
  operation: string;
  arguments: Record<string, Value>;
  /** Why the step before it failed, in an arm that handles that. */
  failure?: string;
}

export function operation(
  step: OperationStep,
  values: Record<string, Value>,
  previous: Outcome,
): ActivityCall<'operate', OperationCall> {
  const given = { arguments: values, failure: previous.failure?.message };
  return {
    activity: 'operate',
    input: { operation: step.operation, ...given },
    mayWrite: true,
    isAboutWorktree: true,
    identity: [step.operation, given],
    note: given.failure,
  };
}
