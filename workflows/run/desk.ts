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
import type { Ledger } from '../../protocol/resumption';
import { type AnswerSignal, describeIssues, parseAnswer } from '../../protocol/schemas';
import { mapStrings } from '../../protocol/text';
import { readAnswer } from './answers';
import type { Carried, CarriedDesk, CarriedQuestion } from './carried';
import type { RunView } from './view';

export interface Inquiry
  extends Omit<QuestionRequest, 'execution' | 'about'>, Pick<CarriedQuestion, 'key' | 'step' | 'above'> {
  name: string;
}

interface Pending extends CarriedQuestion {
  timer: CancellationScope;
  deliver?: (answer: Answer) => void;
}

const PAST_TENSE = { approve: 'approved', reject: 'rejected', retry: 'sent back', timeout: 'timed out' };

/** Holds the run's open questions, and takes the first valid answer to each. */
export class Desk {
  private asked: number;
  /** By key, until the asker has its answer. One that was carried over is open before its asker is back. */
  private readonly pending = new Map<string, Pending>();
  /** How each earlier question ended, to tell whoever comes too late. */
  private readonly closed: Map<string, string>;
  private readonly receipts: Map<string, Receipt>;

  constructor(
    private readonly view: RunView,
    carried?: Carried,
  ) {
    this.asked = carried?.ledger.asked ?? 0;
    this.closed = new Map(carried?.ledger.closed);
    this.receipts = new Map(carried?.desk?.receipts);
    for (const question of carried?.desk?.questions ?? []) this.open(question);
    setHandler(defineSignal<[unknown]>(ANSWER_SIGNAL), (signal) => this.receive(signal));
    setHandler(defineQuery<Receipt | null, [string]>(RECEIPT_QUERY), (id) => this.receipts.get(id) ?? null);
  }

  async ask(inquiry: Inquiry): Promise<Answer> {
    const pending = this.pending.get(inquiry.key) ?? this.open(this.compose(inquiry));
    const answer = new Trigger<Answer>();
    pending.deliver = answer.resolve;
    try {
      return pending.answer ?? (await this.view.whileWaiting(inquiry.step, async () => await answer));
    } finally {
      this.close(pending, 'withdrawn');
      this.pending.delete(inquiry.key);
    }
  }

  /** Withdraws what was carried over for a step that has ended without asking for it again. */
  withdrawFor(step: string): void {
    for (const pending of this.pending.values()) {
      if (pending.step !== step || pending.deliver) continue;
      this.close(pending, 'withdrawn');
      this.pending.delete(pending.key);
    }
  }

  ledger(): Pick<Ledger, 'asked' | 'closed'> {
    return { asked: this.asked, closed: [...this.closed] };
  }

  carried(): CarriedDesk {
    const questions = [...this.pending.values()].map(({ timer, deliver, ...question }) => question);
    return { questions, receipts: [...this.receipts] };
  }

  private compose({ key, step, above, timeoutMs, ...shown }: Inquiry): CarriedQuestion {
    const id = `${shown.name}-${++this.asked}`;
    const deadline = timeoutMs === undefined ? null : new Date(Date.now() + timeoutMs).toISOString();
    return { key, step, above, question: { id, deadline, askedAt: new Date().toISOString(), ...shown } };
  }

  private open(carried: CarriedQuestion): Pending {
    const pending: Pending = { ...carried, timer: new CancellationScope() };
    const { id, deadline } = pending.question;
    this.pending.set(pending.key, pending);
    if (pending.answer) return pending;
    this.view.questions.set(id, pending.question);
    this.view.revision++;
    if (deadline) {
      pending.timer
        .run(() => sleep(Math.max(1, Date.parse(deadline) - Date.now()), { summary: id }))
        .then(
          () => this.settle(pending, { decision: 'timeout' }),
          () => undefined,
        );
    }
    return pending;
  }

  private receive(payload: unknown): void {
    const { data: signal, error } = parseAnswer(payload);
    if (error) return log.warn('Ignored a malformed answer', { problem: describeIssues(error) });
    // A sender that lost its connection may send the same answer again.
    if (signal.id !== undefined && this.receipts.has(signal.id)) return;
    const receipt = this.take(signal);
    if (signal.id !== undefined) this.receipts.set(signal.id, receipt);
    if (!receipt.taken) log.warn('Ignored an answer', { reason: receipt.reason });
  }

  private take(signal: AnswerSignal): Receipt {
    const ending = this.closed.get(signal.question ?? '');
    if (ending) return { taken: false, reason: `${signal.question} is no longer open: it was ${ending}` };
    const question = findQuestion([...this.view.questions.values()], signal.question);
    if (typeof question === 'string') return { taken: false, reason: question };
    const pending = [...this.pending.values()].find((one) => one.question === question);
    const answer = readAnswer(signal, question, pending?.above);
    if (typeof answer === 'string') return { taken: false, reason: answer };

    if (answer.decision === 'approve' && question.secret) this.keepSecret(answer.value);
    if (pending) this.settle(pending, answer, signal.by);
    return { taken: true, question: question.id };
  }

  /** It closes the question at once, so a second answer in the same workflow task finds it closed. */
  private settle(pending: Pending, answer: Answer, by?: string): void {
    const verb =
      answer.decision === 'approve' && pending.question.kind === 'text'
        ? 'answered'
        : PAST_TENSE[answer.decision];
    const ending = by ? `${verb} by ${by}` : verb;
    if (!this.close(pending, ending)) return;
    this.view.update(pending.step, { message: ending });
    pending.answer = answer;
    pending.deliver?.(answer);
  }

  private close({ question, timer }: Pending, ending: string): boolean {
    if (!this.view.questions.delete(question.id)) return false;
    timer.cancel();
    this.closed.set(question.id, ending);
    this.view.revision++;
    return true;
  }

  private keepSecret(value: unknown): void {
    mapStrings(value, (text) => {
      if (text !== '') this.view.secrets.push(text);
      return text;
    });
  }
}
