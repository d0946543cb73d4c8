import type { CommandStep } from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';
import { ValueError } from '../values';
import { attempt } from './step';

export function runCommand(step: CommandStep, frame: Frame): Promise<Outcome> {
  const { scope, effects } = frame;
  return attempt(step, frame, async (execution) => {
    const values = await Promise.all(step.values.map((reference) => scope.text(reference)));
    if ((await Promise.all(values.map((value) => scope.reader.read('hasNul', value)))).includes(true)) {
      throw new ValueError(
        'a value holds a NUL character, which a command line cannot carry; pass it with `stdin=`',
      );
    }
    return effects.command({
      execution,
      command: await scope.render(step.command),
      values,
      stdin: step.stdin && (await scope.render(step.stdin)),
      cwd: step.cwd && (await scope.render(step.cwd)),
    });
  });
}
