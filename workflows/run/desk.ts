import {
  CancellationScope,
  defineQuery,
  defineSignal,
  log,
  setHandler,
  sleep,
  Trigger,
} from '@temporalio/workflow';
import type { Answer, QuestionRequest } from '../../interpreter';
import { ANSWER_SIGNAL, type Receipt, RECEIPT_QUERY } from '../../protocol/names';
import { findQuestion } from '../../protocol/questions';
import { answerSchema, type AnswerSignal, describeIssues } from '../../protocol/schemas';
import { mapStrings } from '../../protocol/text';
import { readAnswer } from './answers';
import type { RunView } from './view';

export interface Inquiry extends Omit<QuestionRequest, 'execution'> {
  /** The step that waits for it. */
  step: string;
  name: string;
  /** The reason that a text is no good, if it is not. */
  objection?: (text: string) => string | undefined;
}

const PAST_TENSE = { approve: 'approved', reject: 'rejected', retry: 'sent back', timeout: 'timed out' };

/** Holds the run's open questions, and takes the first valid answer to each. */
export class Desk {
  private asked = 0;
  private readonly open = new Map<string, { inquiry: Inquiry; answer: Trigger<Answer> }>();
  /** How each earlier question ended, to tell whoever comes too late. */
  private readonly closed = new Map<string, string>();
  private readonly receipts = new Map<string, Receipt>();

  constructor(private readonly view: RunView) {
    setHandler(defineSignal<[unknown]>(ANSWER_SIGNAL), (signal) => this.receive(signal));
    setHandler(defineQuery<Receipt | null, [string]>(RECEIPT_QUERY), (id) => this.receipts.get(id) ?? null);
  }

  async ask(inquiry: Inquiry): Promise<Answer> {
    const { step, name, timeoutMs, objection, ...shown } = inquiry;
    const id = `${name}-${++this.asked}`;
    const deadline = timeoutMs === undefined ? null : new Date(Date.now() + timeoutMs).toISOString();
    const answer = new Trigger<Answer>();
    const timer = new CancellationScope();
    this.open.set(id, { inquiry, answer });
    this.view.questions.set(id, { id, name, deadline, askedAt: new Date().toISOString(), ...shown });
    this.view.revision++;
    if (timeoutMs !== undefined) {
      const expired = timer.run(() => sleep(timeoutMs, { summary: id }));
      expired.then(
        () => this.settle(id, { decision: 'timeout' }),
        () => undefined,
      );
    }
    try {
      return await this.view.whileWaiting(step, async () => await answer);
    } finally {
      timer.cancel();
      this.close(id, 'withdrawn');
    }
  }

  private receive(payload: unknown): void {
    const { data: signal, error } = answerSchema.safeParse(payload);
    if (error) return log.warn('Ignored a malformed answer', { problem: describeIssues(error) });
    // A sender that lost its connection may send the same answer again.
    if (signal.id !== undefined && this.receipts.has(signal.id)) return;
    const receipt = this.take(signal);
    if (signal.id !== undefined) this.receipts.set(signal.id, receipt);
    if (!receipt.taken) log.warn('Ignored an answer', { reason: receipt.reason });
  }

  private take(signal: AnswerSignal): Receipt {
    const question = findQuestion([...this.view.questions.values()], signal.question);
    if (typeof question === 'string') {
      const ending = this.closed.get(signal.question ?? '');
      return {
        taken: false,
        reason: ending ? `${signal.question} is no longer open: it was ${ending}` : question,
      };
    }
    const answer = readAnswer(signal, question);
    if (typeof answer === 'string') return { taken: false, reason: answer };
    if (answer.decision === 'approve') {
      const objection =
        typeof answer.value === 'string' && this.open.get(question.id)?.inquiry.objection?.(answer.value);
      if (objection) return { taken: false, reason: objection };
      if (question.secret) this.keepSecret(answer.value);
    }
    this.settle(question.id, answer, signal.by);
    return { taken: true, question: question.id };
  }

  /** It closes the question at once, so a second answer in the same workflow task finds it closed. */
  private settle(id: string, answer: Answer, by?: string): void {
    const waiting = this.open.get(id);
    if (!waiting) return;
    const { step, kind } = waiting.inquiry;
    const verb = answer.decision === 'approve' && kind === 'text' ? 'answered' : PAST_TENSE[answer.decision];
    const ending = by ? `${verb} by ${by}` : verb;
    this.close(id, ending);
    this.view.update(step, { message: ending });
    waiting.answer.resolve(answer);
  }

  private close(id: string, ending: string): void {
    if (!this.open.delete(id)) return;
    this.closed.set(id, ending);
    this.view.questions.delete(id);
    this.view.revision++;
  }

  private keepSecret(value: unknown): void {
    mapStrings(value, (text) => {
      if (text !== '') this.view.secrets.push(text);
      return text;
    });
  }
}
