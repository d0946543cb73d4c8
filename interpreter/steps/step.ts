import type { Step } from '../../dsl/compiled-flow';
import type { Execution, Result } from '../effects';
import type { Frame } from '../frame';
import { Abandoned, Halt } from '../halt';
import { stepText } from '../labels';
import { failed, type Outcome, passed } from '../outcome';
import { ValueError } from '../values';

/** Runs one execution of a step, and tells the effects when it starts and ends. */
export async function execute<S extends Step>(
  step: S,
  frame: Frame,
  work: (execution: Execution<S>) => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  if (frame.isAbandoned()) throw new Abandoned();
  const execution = frame.lane.next(step);
  const ended = ({ status, captured, output, failure }: Outcome): void =>
    frame.effects.observe({
      type: 'step-ended',
      execution,
      status,
      output: captured ?? output,
      error: failure?.message,
    });

  frame.effects.observe({ type: 'step-started', execution, text: () => stepText(step, frame) });
  try {
    const outcome = await failingOnBadValue(step.name, () => work(execution));
    ended(outcome);
    return outcome;
  } catch (error) {
    if (error instanceof Halt) ended(error.outcome);
    else frame.effects.observe({ type: 'step-ended', execution, status: 'cancelled', output: '' });
    throw error;
  }
}

/** For steps whose work is one effect. With `retry=`, each attempt is an execution of its own. */
export async function attempt<S extends Step & { retries?: number }>(
  step: S,
  frame: Frame,
  effect: (execution: Execution<S>, retryOf: string | undefined) => Promise<Result>,
): Promise<Outcome> {
  let last: string | undefined;
  for (let retriesLeft = step.retries ?? 0; ; retriesLeft--) {
    const outcome = await execute(step, frame, async (execution) => {
      const result = await effect(execution, last);
      last = execution.id;
      const { output, error = 'failed' } = result;
      const ending = result.passed ? passed(step.name, output) : failed(step.name, error, output);
      if (result.fatal) throw new Halt(ending, true);
      const origin = { sources: [execution.id], isProse: step.kind === 'agent' || step.kind === 'guard' };
      return { ...ending, reports: ending.reports.map((report) => ({ ...report, ...origin })) };
    });
    // A step that lacks a value never reached its effect, and would lack it again.
    if (outcome.status === 'passed' || retriesLeft === 0 || last === undefined) return outcome;
  }
}

/** A field that a value lacks fails the node that uses it. */
export async function failingOnBadValue(
  name: string,
  work: () => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ValueError) return failed(name, error.message);
    throw error;
  }
}
