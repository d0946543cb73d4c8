import type { McpStep } from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';
import { attempt } from './step';

export function runMcp(step: McpStep, frame: Frame): Promise<Outcome> {
  return attempt(step, frame, async (execution) =>
    frame.effects.mcp({ execution, arguments: await frame.scope.evaluateAll(step.arguments) }),
  );
}
