import type { Answer } from '../../interpreter';
import { previewed } from '../../interpreter/large-values';
import { DAILY_BUDGET_QUESTION } from '../../protocol/daily-budget';
import type { Question } from '../../protocol/run';
import type { AgentEvent } from '../agent';
import { agentQuestion, budgetIn, budgetQuestion, replyFor } from '../agent-questions';
import { recordedPermissionQuestion } from '../permissions';
import type { QuestionSpec } from '../questions';
import type { RunState } from '../run-state';
import type { Accounts } from './accounts';

/** Opens each question when the memo shows that it was asked, so that it has its id and takes its answer. */
export class RecordedQuestions {
  /** The number of the last question, also if nothing here asked it. */
  asked: number;
  private readonly waiting = new Map<QuestionSpec, () => void>();
  /** For the open questions that no step asked, what withdraws them. */
  private readonly withdrawals = new Map<string, () => void>();

  constructor(
    private readonly state: RunState,
    private readonly accounts: Accounts,
  ) {
    this.asked = state.start?.ledger.asked ?? 0;
    for (const { key, step } of state.start?.desk?.questions ?? [])
      if (key === 'budget' || key === `${step} budget`) this.awaitBudget(key, step);
      else if (key === DAILY_BUDGET_QUESTION) this.ignoreAnswer(key);
  }

  async ask(spec: QuestionSpec, cancelled: Promise<never>): Promise<Answer> {
    const { questions } = this.state;
    if (!questions.has(spec.key)) {
      const opened = new Promise<void>((resolve) => this.waiting.set(spec, resolve));
      await Promise.race([opened, cancelled]).finally(() => this.waiting.delete(spec));
    }
    return questions.answerTo(spec.key, cancelled);
  }

  onAgentEvent(spool: unknown, event: AgentEvent): void {
    const account = this.accounts.bySpool(spool);
    if (!account) return;
    if (event.type === 'spent') return this.accounts.charge(account, event.usage);
    if (event.type === 'cancelled') {
      this.accounts.charge(account, event.state.usage);
      this.state.remember(account.id, event.state, true);
    } else if (account.answers[event.part] === undefined) {
      const spec = agentQuestion(account, event);
      this.ask(spec, this.withdrawalOf(spec.key)).then(
        (answer) => (account.answers[event.part] = replyFor(answer)),
        () => undefined,
      );
    }
  }

  /** `open` are the questions in a memo. */
  see(open: Question[]): void {
    const ids = new Set(open.map(({ id }) => id));
    for (const { key, question, answer } of this.state.questions.carried().questions)
      if (!answer && !ids.has(question.id)) this.withdrawals.get(key)?.();

    for (const question of open) {
      const number = Number(question.id.split('-').at(-1));
      if (number <= this.asked) continue;
      this.asked = number;
      const named = [...this.waiting.keys()].filter(({ name }) => name === question.name);
      const spec = named.find((one) => this.reads(one, question)) ?? named[0];
      if (spec) {
        this.state.questions.open(spec, question);
        this.waiting.get(spec)?.();
        this.waiting.delete(spec);
      } else if (question.name === 'budget') {
        this.openBudget(question);
      } else {
        this.openPermission(question);
      }
    }
  }

  /** The memo has only the start of a long text. */
  private reads(spec: QuestionSpec, question: Question): boolean {
    return (['prompt', 'context'] as const).every((field) => {
      const whole = previewed(this.state.view.hidingSecrets(spec[field]));
      return (
        whole === question[field] ||
        (question[field].endsWith('…') && whole.startsWith(question[field].slice(0, -1)))
      );
    });
  }

  private openBudget(question: Question): void {
    const { view, questions } = this.state;
    const accounts = [...this.accounts.open.values()];
    const spent = accounts.find(
      ({ id, name, charged, capUsd = Infinity }) =>
        question.prompt.startsWith(`The step ${name} `) &&
        charged.costUsd >= capUsd &&
        !questions.has(`${id} budget`),
    );
    const asker = spent ?? accounts[0];
    if (!asker) return;
    const spec = spent
      ? budgetQuestion(spent, 'step', spent.charged.costUsd, spent.capUsd ?? 0)
      : budgetQuestion(asker, 'run', view.usage.costUsd, view.budgetUsd);
    questions.open({ ...spec, prompt: question.prompt, default: question.default }, question);
    this.awaitBudget(spec.key, asker.id);
  }

  /** Its answer changes nothing here. But while it is open, an answer that names no question is not taken. */
  private openPermission(question: Question): void {
    const spec = recordedPermissionQuestion(question);
    if (!spec) return;
    this.state.questions.open(spec, question);
    this.ignoreAnswer(spec.key);
  }

  private ignoreAnswer(key: string): void {
    this.state.questions.answerTo(key, this.withdrawalOf(key)).catch(() => undefined);
  }

  private awaitBudget(key: string, step: string): void {
    const apply = (answer: Answer): void => {
      const raised = budgetIn(answer);
      const account = this.accounts.open.get(step);
      if (key === 'budget' && raised) this.state.view.budgetUsd = raised;
      else if (key === 'budget') {
        this.accounts.refused = true;
        this.state.events.stopAtBudget();
      } else if (account && raised) account.capUsd = raised;
    };
    this.state.questions.answerTo(key, this.withdrawalOf(key)).then(apply, () => undefined);
  }

  private withdrawalOf(key: string): Promise<never> {
    const withdrawn = new Promise<never>((_, reject) =>
      this.withdrawals.set(key, () => reject(new Error('withdrawn'))),
    );
    withdrawn.catch(() => undefined);
    return withdrawn;
  }
}
