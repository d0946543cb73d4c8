import type { AskStep, Value } from '../../dsl/compiled-flow';
import type { QuestionRequest } from '../effects';
import type { Frame } from '../frame';
import { describeReports, type Outcome, passed } from '../outcome';
import { flattened } from '../reader';
import { asText } from '../values';
import { askOrFallBack, markdownIn, rejected, unanswered, withPersonsWords } from './question';
import { execute } from './step';

export function runAsk(step: AskStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  const { scope, effects } = frame;
  return execute(step, frame, async (execution) => {
    const question: QuestionRequest = {
      execution,
      kind: 'text',
      prompt: await scope.render(step.prompt),
      context: step.context ? '' : await scope.reader.shown(describeReports(previous.reports)),
      markdown: markdownIn(step.prompt, frame, previous),
      canRetry: false,
      timeoutMs: step.timeoutMs,
      default: step.default && (await scope.render(step.default)),
      choices:
        step.choices &&
        (
          await flattened(
            await scope.evaluate({ list: step.choices.map((text) => ({ text })) }),
            scope.reader,
          )
        ).map(asText),
      fields: step.fields,
      secret: step.secret,
    };
    const answer = await askOrFallBack(question, frame, (step.default ?? step.fallback) !== undefined);
    if (answer.decision === 'approve') return withPersonsWords(step, answered(step, answer.value));
    if (answer.decision !== 'timeout')
      return withPersonsWords(step, rejected(step.name, previous, 'rejected', answer.note));

    if (question.default !== undefined) return answered(step, question.default);
    if ((step.fallback ?? 'abort') === 'abort') return unanswered(step.name, previous, step.timeoutMs);
    if (step.fallback === 'notify') await effects.notify(execution, question.prompt);
    return answered(step, '');
  });
}

/** A secret goes only to the steps that name it, never into a context. */
function answered(step: AskStep, value: Value): Outcome {
  return { ...passed(step.name, value), ...(step.secret && { reports: [] }) };
}
