import type { Answer, QuestionRequest } from '../interpreter';
import type { Receipt } from '../protocol/names';
import { findQuestion } from '../protocol/questions';
import type { Ledger } from '../protocol/resume-state';
import type { Question } from '../protocol/run';
import { type AnswerSignal, describeIssues, parseAnswer } from '../protocol/schemas';
import { readAnswer } from './answers';
import type { Carried, CarriedQuestion, CarriedQuestions } from './carried';
import { secretParts } from './secret-answers';
import type { RunView } from './view';

export interface QuestionSpec
  extends Omit<QuestionRequest, 'execution' | 'about'>, Pick<CarriedQuestion, 'key' | 'step' | 'above'> {
  name: string;
}

export function questionSpecOf({
  execution: { id, node },
  about,
  ...question
}: QuestionRequest): QuestionSpec {
  return { key: id, step: id, name: node.name.replace(/^@/, ''), ...question };
}

/** Starts a question's timer, and returns the function that stops it. */
export type StartTimer = (question: Question, timeOut: () => void) => (() => void) | undefined;

interface Pending extends CarriedQuestion {
  stopTimer?: () => void;
  deliver?: (answer: Answer) => void;
}

const PAST_TENSE = { approve: 'approved', reject: 'rejected', retry: 'sent back', timeout: 'timed out' };

/** Takes the first valid answer to each open question. */
export class Questions {
  private asked: number;
  /** By key, until the asker has its answer. One that was carried over is open before its asker is back. */
  private readonly pending = new Map<string, Pending>();
  /** How each earlier question ended, to tell whoever comes too late. */
  private readonly closed: Map<string, string>;
  private readonly receipts: Map<string, Receipt>;

  constructor(
    private readonly view: RunView,
    private readonly startTimer: StartTimer,
    carried?: Carried,
  ) {
    this.asked = carried?.ledger.asked ?? 0;
    this.closed = new Map(carried?.ledger.closed);
    this.receipts = new Map(carried?.desk?.receipts);
    for (const question of carried?.desk?.questions ?? []) this.add(question);
  }

  has(key: string): boolean {
    return this.pending.has(key);
  }

  /** `asked` is for a question that history shows was asked, with its id and times. */
  open(
    { key, step, above, timeoutMs, ...shown }: QuestionSpec,
    asked?: Pick<Question, 'id' | 'deadline' | 'askedAt'>,
  ): void {
    if (this.has(key)) return;
    const {
      id = `${shown.name}-${this.asked + 1}`,
      deadline = timeoutMs === undefined ? null : this.view.time(timeoutMs),
      askedAt = this.view.time(),
    } = asked ?? {};
    this.asked = Math.max(this.asked, Number(id.split('-').at(-1)));
    // The run's budget is no matter of the item that happened to reach it.
    const item = key === 'budget' ? undefined : this.view.steps.get(step)?.record.item;
    this.add({ key, step, above, question: { id, deadline, askedAt, ...(item && { item }), ...shown } });
  }

  /** Waits for the answer to an open question, and withdraws the question if `cancelled` rejects first. */
  async answerTo(key: string, cancelled: Promise<never>): Promise<Answer> {
    const pending = this.pending.get(key);
    if (!pending) throw new Error(`no question is open for ${key}`);
    const answer = new Promise<Answer>((resolve) => (pending.deliver = resolve));
    try {
      return (
        pending.answer ??
        (await this.view.whileWaiting(pending.step, () => Promise.race([answer, cancelled])))
      );
    } finally {
      this.withdraw(pending);
    }
  }

  /** Withdraws what was carried over for a step that has ended without asking for it again. */
  withdrawFor(step: string): void {
    for (const pending of this.pending.values())
      if (pending.step === step && !pending.deliver) this.withdraw(pending);
  }

  /** Returns why the signal was ignored, if it was. */
  receive(payload: unknown): string | undefined {
    const { data: signal, error } = parseAnswer(payload);
    if (error) return `it is malformed: ${describeIssues(error)}`;
    // A sender that lost its connection may send the same answer again.
    if (signal.id !== undefined && this.receipts.has(signal.id)) return undefined;
    const receipt = this.take(signal);
    if (signal.id !== undefined) this.receipts.set(signal.id, receipt);
    return receipt.taken ? undefined : receipt.reason;
  }

  receiptOf(id: string): Receipt | undefined {
    return this.receipts.get(id);
  }

  /** The open question that an answer is meant for, or the reason that there is none. */
  find(wanted: string | undefined): Question | string {
    const ending = this.closed.get(wanted ?? '');
    if (ending) return `${wanted} is no longer open: it was ${ending}`;
    const { askedIn, isDeclined } = this.view.waitsForDailyBudget ?? {};
    if (askedIn && this.view.questions.size === 0)
      return `it waits for the daily budget, which ${askedIn} asks about`;
    if (isDeclined && this.view.questions.size === 0)
      return "more for today was refused. To go on before tomorrow, raise dailyBudget in the config.yaml of Tenuto's home";
    return findQuestion([...this.view.questions.values()], wanted);
  }

  ledger(): Pick<Ledger, 'asked' | 'closed'> {
    return { asked: this.asked, closed: [...this.closed] };
  }

  carried(): CarriedQuestions {
    const questions = [...this.pending.values()].map(({ stopTimer, deliver, ...question }) => question);
    return { questions, receipts: [...this.receipts] };
  }

  private add(carried: CarriedQuestion): void {
    const pending: Pending = { ...carried };
    this.pending.set(pending.key, pending);
    if (pending.answer) return;
    this.view.questions.set(pending.question.id, pending.question);
    this.view.revision++;
    pending.stopTimer = this.startTimer(pending.question, () =>
      this.settle(pending, { decision: 'timeout' }),
    );
  }

  private take(signal: AnswerSignal): Receipt {
    const question = this.find(signal.question);
    if (typeof question === 'string') return { taken: false, reason: question };
    const pending = [...this.pending.values()].find((one) => one.question === question);
    const answer = readAnswer(signal, question, pending?.above);
    if (typeof answer === 'string') return { taken: false, reason: answer };

    const { secret, fields } = question;
    if (answer.decision === 'approve' && secret)
      this.view.secrets.push(...secretParts(answer.value, fields && { type: 'object', fields }));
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

  private withdraw(pending: Pending): void {
    this.close(pending, 'withdrawn');
    this.pending.delete(pending.key);
  }

  private close({ question, stopTimer }: Pending, ending: string): boolean {
    if (!this.view.questions.delete(question.id)) return false;
    stopTimer?.();
    this.closed.set(question.id, ending);
    this.view.revision++;
    return true;
  }
}
