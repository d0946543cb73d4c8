import type { CheckpointStep, Fallback, Value } from '../../dsl/compiled-flow';
import type { QuestionRequest } from '../effects';
import type { Frame } from '../frame';
import type { Lane } from '../lane';
import { describeReports, failed, type Outcome, passThrough, sourcesOf } from '../outcome';
import { askOrFallBack, markdownIn, rejected, unanswered, withPersonsWords } from './question';
import { execute } from './step';

export async function runCheckpoint(step: CheckpointStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  const fallback = step.fallback ?? frame.options.fallback;
  let retryNote: string | undefined;

  const outcome = await execute(step, frame, async (execution) => {
    const question: QuestionRequest = {
      execution,
      kind: 'approval',
      prompt: await frame.scope.render(step.prompt),
      context: step.context ? '' : await frame.scope.reader.shown(describeReports(previous.reports)),
      markdown: markdownIn(step.prompt, frame, previous),
      about: sourcesOf(previous),
      canRetry: previous.redo !== undefined,
      timeoutMs: step.timeoutMs,
    };
    const answer = await askOrFallBack(question, frame, fallback !== undefined);
    if (answer.decision === 'timeout') return fallBack(fallback ?? 'abort', question, frame, previous);
    if (answer.decision === 'approve') {
      const approval = approved(step.name, previous, answer.value);
      return answer.value === '' ? approval : withPersonsWords(step, approval);
    }
    if (answer.decision === 'retry') retryNote = answer.note;
    const how = answer.decision === 'retry' ? 'sent back' : 'rejected';
    return withPersonsWords(step, rejected(step.name, previous, how, answer.note));
  });
  const { redo } = previous;
  if (!redo) return outcome;

  const askAnew = async (note: string, lane: Lane): Promise<Outcome> => {
    const redone = await redo(note, lane);
    // A person who is already looking at a failure is shown the next one too.
    const sawFailure = previous.reports.some(({ error }) => error !== undefined);
    const asks = redone.status === 'passed' || (redone.status === 'failed' && sawFailure);
    return asks ? runCheckpoint(step, { ...frame, lane }, redone) : redone;
  };
  // When a later checkpoint has the work redone, this decision was about the old work.
  return retryNote === undefined ? { ...outcome, redo: askAnew } : askAnew(retryNote, frame.lane);
}

function approved(name: string, previous: Outcome, note: Value): Outcome {
  const reports = [
    ...previous.reports,
    ...(note === '' ? [] : [{ name: `Note from ${name}`, output: note }]),
  ];
  return { ...passThrough(previous), reports, captured: note };
}

async function fallBack(
  fallback: Fallback,
  question: QuestionRequest,
  frame: Frame,
  previous: Outcome,
): Promise<Outcome> {
  const { execution, prompt, context, timeoutMs } = question;
  const { name } = execution.node;
  if (fallback === 'abort') return unanswered(name, previous, timeoutMs);
  if (fallback === 'notify')
    await frame.effects.notify(execution, prompt || `${name} was passed with no answer`);
  if (fallback !== 'auto-approve') return approved(name, previous, '');

  const decision = await frame.effects.decide({
    execution,
    questions: [
      { key: name, question: `A careful reviewer would approve this at the checkpoint ${name}. ${prompt}` },
    ],
    exclusive: false,
    evidence: context,
    about: question.about,
  });
  if ('error' in decision) return failed(name, `auto-approve could not decide: ${decision.error}`);
  return decision.holds[0]
    ? approved(name, previous, '')
    : rejected(name, previous, 'auto-approve rejected it', decision.reason);
}
