import type { Call } from '../../dsl/compiled-flow';
import { markedArguments, readsEvent } from '../event';
import type { Frame } from '../frame';
import { Halt } from '../halt';
import { isProse, NOTHING, type Outcome, sourcesOf } from '../outcome';
import { Scope } from '../scope';
import { failingOnBadValue } from '../steps/step';

export function runCall(call: Call, frame: Frame): Promise<Outcome> {
  return failingOnBadValue(call.name, async () => {
    const given = await frame.scope.evaluateAll(call.arguments);
    // An `await` would change the order of a parallel group's steps, which open runs must replay.
    const marked = Object.values(call.arguments).some((one) => readsEvent(one, frame.scope))
      ? await markedArguments(call, frame.scope)
      : undefined;
    const scope = Scope.of(call.flow, given, frame.scope.reader, frame.options.event, marked);
    const ending = await frame.run(call.flow.body, { ...frame, scope }, NOTHING).catch((error: unknown) => {
      // `@stop` and `@fail` end the flow that they stand in, and its caller sees how.
      if (error instanceof Halt && !error.fatal) return error.outcome;
      throw error;
    });
    const { status, output, failure } = ending;
    const report = { name: call.name, output, error: failure?.message, sources: sourcesOf(ending) };
    return { status, output, failure, reports: [{ ...report, isProse: isProse(ending) }] };
  });
}
