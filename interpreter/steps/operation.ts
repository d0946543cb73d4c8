import type { OperationStep } from '../../dsl/plan';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';
import { attempt } from './step';

export function runOperation(step: OperationStep, frame: Frame, { failure }: Outcome): Promise<Outcome> {
  return attempt(step, frame, (execution) =>
    frame.effects.operation({
      execution,
      arguments: frame.scope.evaluateAll(step.arguments),
      failure: failure?.message,
    }),
  );
}
