import type { OperationName } from '../../dsl/operations';
import type { Value } from '../../dsl/plan';
import type { StepContext } from '../../protocol/step';
import { detachSignal, type Host, Workplace } from '../context';
import type { Given, Operation } from './operation';
import { throughClient } from './through-client';

/** Any that is not here is the client's. */
const OPERATIONS: Partial<Record<OperationName, Operation>> = {};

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
