import type { Step } from '../../dsl/compiled-flow';
import type { Answer, QuestionRequest } from '../effects';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';

/** With nobody watching and no timer to wait out, a fallback applies at once. */
export function askOrFallBack(
  question: QuestionRequest,
  frame: Frame,
  hasFallback: boolean,
): Promise<Answer> {
  const atOnce = frame.options.unattended && hasFallback && question.timeoutMs === undefined;
  return atOnce ? Promise.resolve({ decision: 'timeout' }) : frame.effects.ask(question);
}

export function rejected(name: string, previous: Outcome, message: string, note = ''): Outcome {
  return {
    status: 'rejected',
    output: previous.output,
    captured: note,
    failure: { step: name, message: note ? `${message}: ${note}` : message },
    reports: [...previous.reports, { name, output: note, error: message }],
  };
}

/** Marks the last report as a person's. A default, or a model's reason, is not. */
export function withPersonsWords({ name, capture }: Step, outcome: Outcome): Outcome {
  const said = { at: name, isCaptured: capture !== undefined };
  const words = outcome.reports.slice(-1).map((last) => ({ ...last, said }));
  return { ...outcome, reports: [...outcome.reports.slice(0, -1), ...words] };
}

export function unanswered(name: string, previous: Outcome, timeoutMs: number | undefined): Outcome {
  const message = timeoutMs === undefined ? 'nobody is there to answer' : 'nobody answered in time';
  return rejected(name, previous, message);
}
