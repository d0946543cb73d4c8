import type { CommandStep } from '../../dsl/plan';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';
import { asText, ValueError } from '../values';
import { attempt } from './step';

export function runCommand(step: CommandStep, frame: Frame): Promise<Outcome> {
  const { scope, effects } = frame;
  return attempt(step, frame, (execution) => {
    const values = step.values.map((reference) => asText(scope.resolve(reference)));
    if (values.some((value) => value.includes('\0'))) {
      throw new ValueError(
        'a value holds a NUL character, which a command line cannot carry; pass it with `stdin=`',
      );
    }
    return effects.command({
      execution,
      command: scope.render(step.command),
      values,
      stdin: step.stdin && scope.render(step.stdin),
      cwd: step.cwd && scope.render(step.cwd),
    });
  });
}
