import type {
  FailStep,
  NotifyStep,
  StopStep,
  ValueStep,
  WaitForStep,
  WaitStep,
} from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import { Halt } from '../halt';
import { failed, type Outcome, passed, passThrough } from '../outcome';
import { asAmount } from '../values';
import { attempt, execute } from './step';

export function runWait(step: WaitStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  return execute(step, frame, async (execution) => {
    const ms =
      typeof step.ms === 'number' ? step.ms : 1000 * asAmount(await frame.scope.evaluate(step.ms), '@wait');
    if (ms > 0) await frame.effects.sleep(execution, ms);
    return passThrough(previous);
  });
}

export function runWaitFor(step: WaitForStep, frame: Frame): Promise<Outcome> {
  const { event, timeoutMs } = step;
  return attempt(step, frame, (execution) => frame.effects.waitForEvent({ execution, event, timeoutMs }));
}

export function runNotify(step: NotifyStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  return execute(step, frame, async (execution) => {
    await frame.effects.notify(execution, await frame.scope.render(step.message));
    return passThrough(previous);
  });
}

export function runValue(step: ValueStep, frame: Frame): Promise<Outcome> {
  return execute(step, frame, async () => passed(step.name, await frame.scope.evaluate(step.value)));
}

export function runFail(step: FailStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  return execute(step, frame, async () => {
    throw new Halt(
      failed(
        step.name,
        (await frame.scope.render(step.message)) || 'the flow reached @fail',
        previous.output,
      ),
    );
  });
}

export function runStop(step: StopStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  return execute(step, frame, () => {
    throw new Halt(passThrough(previous));
  });
}
