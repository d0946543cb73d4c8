import type { ActivityStep, Node, Value } from '../../dsl/compiled-flow';
import type { BuiltInStep } from '../../dsl/steps';
import type { ActivityCall } from '../effects';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';
import { mcp } from './mcp';
import { operation } from './operation';
import { attempt } from './step';
import { userActivity } from './user-activity';

/** `values` are the step's arguments, evaluated. */
type ToCall<S extends ActivityStep> = (
  step: S,
  values: Record<string, Value>,
  previous: Outcome,
) => ActivityCall;

/** The steps that run one activity, by kind. The journal, the run, its rebuild and flow tests treat them all alike. */
const CALLS = {
  mcp,
  operation,
  activity: userActivity,
} satisfies { [S in Extract<BuiltInStep, ActivityStep> as S['kind']]: ToCall<S> };

/** Every call that a step can make. The worker's table of activities is checked against it. */
export type StepCall = ReturnType<(typeof CALLS)[keyof typeof CALLS]>;

export function isActivityKind(kind: string): boolean {
  return Object.hasOwn(CALLS, kind);
}

export function isActivityStep(node: Node): node is ActivityStep {
  return isActivityKind(node.kind);
}

export function runActivity(step: ActivityStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  const toCall = CALLS[step.kind as keyof typeof CALLS] as ToCall<ActivityStep>;
  return attempt(step, frame, async (execution) => {
    const values = await frame.scope.evaluateAll(step.arguments);
    return frame.effects.activity({ execution, arguments: values, ...toCall(step, values, previous) });
  });
}
