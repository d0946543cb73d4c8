import type { Step, Template } from '../../dsl/compiled-flow';
import type { Answer, QuestionRequest } from '../effects';
import type { Frame } from '../frame';
import { isProse, type Outcome } from '../outcome';

/** With nobody watching and no timer to wait out, a fallback applies at once. */
export function askOrFallBack(
  question: QuestionRequest,
  frame: Frame,
  hasFallback: boolean,
): Promise<Answer> {
  const atOnce = frame.options.unattended && hasFallback && question.timeoutMs === undefined;
  return atOnce ? Promise.resolve({ decision: 'timeout' }) : frame.effects.ask(question);
}

/** Only the flow's own words and agents' replies are Markdown. In anything else, a `*` is a `*`. */
export function markdownIn(
  prompt: Template,
  { scope }: Frame,
  previous: Outcome,
): QuestionRequest['markdown'] {
  const isPromptProse = prompt.every((part) => {
    if (typeof part === 'string') return true;
    const outcome = 'variable' in part && part.path.length === 0 && scope.outcomeOf(part.variable);
    return outcome && outcome.captured === undefined && isProse(outcome);
  });
  return [
    ...(isPromptProse ? (['prompt'] as const) : []),
    ...(isProse(previous) ? (['context'] as const) : []),
  ];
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
