import type { Value } from '../dsl/compiled-flow';
import type { OperationCall } from '../interpreter/steps/operation';
import type { StepContext } from '../protocol/step';
import { ActivityContext, detachSignal } from './context';
import type { WorkerWithFeatures } from './features';

/** Runs a `tenuto:name(…)` step. */
export function operate(
  worker: WorkerWithFeatures,
  { context, ...call }: OperationCall & { context: StepContext },
): Promise<{ passed: true; output: Value }> {
  const activity = new ActivityContext(worker, context);
  return activity.step.once(async () => {
    const operation = worker.features.operations()[call.operation];
    if (!operation) throw new Error(`this version of Tenuto has no operation ${call.operation}`);
    return { passed: true, output: activity.mask(((await operation.run(activity, call)) ?? '') as Value) };
  }, detachSignal());
}
