import { CancellationScope, defineQuery, defineSignal, log, setHandler } from '@temporalio/workflow';
import type { Answer } from '../../interpreter';
import { ANSWER_SIGNAL, QUESTION_QUERY, type Receipt, RECEIPT_QUERY } from '../../protocol/names';
import type { Question } from '../../protocol/run';
import type { Questions, QuestionSpec, StartTimer } from '../../record/questions';
import { onSignal } from '../ordering';
import { after } from './timeout';

/** A run's questions, with the signal and the queries that reach them. */
export class QuestionHandlers {
  constructor(readonly questions: Questions) {
    onSignal(defineSignal<[unknown]>(ANSWER_SIGNAL), (signal) => {
      const reason = questions.receive(signal);
      if (reason) log.warn('Ignored an answer', { reason });
    });
    setHandler(defineQuery<Receipt | null, [string]>(RECEIPT_QUERY), (id) => questions.receiptOf(id) ?? null);
    setHandler(defineQuery<Question | string, [string | null]>(QUESTION_QUERY), (wanted) =>
      questions.find(wanted ?? undefined),
    );
  }

  ask(spec: QuestionSpec): Promise<Answer> {
    this.questions.open(spec);
    return this.questions.answerTo(spec.key, CancellationScope.current().cancelRequested);
  }
}

export const startTimer: StartTimer = ({ id, deadline }, timeOut) =>
  deadline ? after(Math.max(1, Date.parse(deadline) - Date.now()), id, timeOut) : undefined;
