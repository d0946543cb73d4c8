import type { OperationStep } from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';
import { attempt } from './step';

export function runOperation(step: OperationStep, frame: Frame, { failure }: Outcome): Promise<Outcome> {
  return attempt(step, frame, async (execution) =>
    frame.effects.operation({
      execution,
      arguments: await frame.scope.evaluateAll(step.arguments),
      failure: failure?.message,
    }),
  );
}
