import type { OperationName } from '../../dsl/operations';
import type { Value } from '../../dsl/plan';
import type { StepContext } from '../../protocol/step';
import { detachSignal, type Host, Workplace } from '../context';
import { brief } from '../plans/brief';
import { closePlan } from '../plans/close';
import { landTask, mergeTask } from '../plans/landing';
import { approvePhase, endPhase, nextPhase, openPlan, settleDecision } from '../plans/phases';
import { nextReview, recordReview, reviewPlan } from '../plans/review';
import { acceptTask, admitTask, blockTask, startTask } from '../plans/tasks';
import { commit, judge, verify } from '../plans/work';
import type { Given, Operation } from './operation';
import { throughClient } from './through-client';

/** Any that is not here is the client's. */
const OPERATIONS: Partial<Record<OperationName, Operation>> = {
  brief,
  commit,
  verify,
  judge,
  'start-task': startTask,
  'accept-task': acceptTask,
  'merge-task': mergeTask,
  'land-task': landTask,
  'review-plan': reviewPlan,
  'record-review': recordReview,
  'open-plan': openPlan,
  'next-phase': nextPhase,
  'settle-decision': settleDecision,
  'admit-task': admitTask,
  'block-task': blockTask,
  'end-phase': endPhase,
  'approve-phase': approvePhase,
  'next-review': nextReview,
  'close-plan': closePlan,
};

/** A `tenuto:name(…)` step. */
export function operate(
  host: Host,
  { context, operation, ...given }: Given & { context: StepContext; operation: string },
): Promise<{ passed: true; output: Value }> {
  const place = new Workplace(host, context);
  const perform = OPERATIONS[operation as OperationName] ?? throughClient(operation);
  return place.step.once(
    async () => ({ passed: true, output: place.mask(((await perform(place, given)) ?? '') as Value) }),
    detachSignal(),
  );
}
