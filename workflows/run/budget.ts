import type { Answer } from '../../interpreter';
import { dollars, NO_USAGE, subtractUsage, type Usage } from '../../protocol/usage';
import type { BudgetGrant } from '../../record/agent';
import { budgetIn, budgetQuestion } from '../../record/agent-questions';
import type { QuestionSpec } from '../../record/questions';
import type { RunView } from '../../record/view';

const SLICE_USD = 0.5;
const ROUNDING_USD = 1e-9;

/** One running agent's standing with the budget. */
export class Account {
  usage = NO_USAGE;
  serial = 0;
  limitUsd = 0;
  /** It was asked for its slice back, and has not yet said how much of it is spent. */
  recalled = false;

  constructor(
    readonly step: { id: string; name: string },
    public capUsd: number,
    readonly send: (grant: BudgetGrant) => void,
  ) {}

  get heldUsd(): number {
    return Math.max(0, this.limitUsd - this.usage.costUsd);
  }
}

/**
 * The run's budget. Agents are lent slices of it, so that most requests need no word with the run. When
 * all of it is spent or lent, the slices are called back, and a person is asked only if nothing is left.
 */
export class Budget {
  private asking = false;
  private readonly accounts = new Set<Account>();

  constructor(
    private readonly view: RunView,
    private readonly questions: { ask(spec: QuestionSpec): Promise<Answer> },
    private readonly until: (holds: () => boolean) => Promise<void>,
    /** A person chose to stop at the cap. */
    public refused = false,
  ) {}

  open(account: Account): void {
    this.accounts.add(account);
  }

  close(account: Account): void {
    this.accounts.delete(account);
  }

  /** `usage` is the agent's total so far. With the serial of its latest grant, it also returns that slice. */
  record(account: Account, usage: Usage, serial: number): void {
    if (usage.inputTokens > account.usage.inputTokens || usage.costUsd > account.usage.costUsd) {
      this.view.charge(account.step.id, subtractUsage(usage, account.usage));
      account.usage = usage;
    }
    if (serial === account.serial) Object.assign(account, { limitUsd: 0, recalled: false });
    if (!this.hasUnlent()) this.recall();
  }

  async lend(account: Account): Promise<BudgetGrant> {
    const { step, usage } = account;
    if (usage.costUsd >= account.capUsd) {
      const raised = budgetIn(
        await this.questions.ask(budgetQuestion(step, 'step', usage.costUsd, account.capUsd)),
      );
      if (!raised)
        return this.refuse(account, { error: `stopped at its budget of ${dollars(account.capUsd)}` });
      account.capUsd = raised;
    }
    while (!this.refused && !this.hasUnlent())
      await this.view.whileWaiting(step.id, () => this.replenish(step));
    if (this.refused) {
      return this.refuse(account, {
        error: `stopped at the run's budget of ${dollars(this.view.budgetUsd)}`,
        fatal: true,
      });
    }

    const slice = Math.min(SLICE_USD, this.unlentUsd() / (2 * this.accounts.size));
    account.limitUsd = Math.min(usage.costUsd + slice, account.capUsd);
    const remainingUsd = Math.min(
      this.view.budgetUsd - this.view.usage.costUsd,
      account.capUsd - usage.costUsd,
    );
    return { serial: ++account.serial, limitUsd: account.limitUsd, remainingUsd };
  }

  private async replenish(step: Account['step']): Promise<void> {
    const mayAsk = (): boolean => !this.asking && [...this.accounts].every(({ heldUsd }) => heldUsd === 0);
    if (!mayAsk()) {
      this.recall();
      return this.until(() => this.refused || this.hasUnlent() || mayAsk());
    }
    this.asking = true;
    try {
      const { usage, budgetUsd } = this.view;
      const raised = budgetIn(
        await this.questions.ask(budgetQuestion(step, 'run', usage.costUsd, budgetUsd)),
      );
      if (raised) this.view.budgetUsd = raised;
      else this.refused = true;
    } finally {
      this.asking = false;
    }
  }

  private recall(): void {
    for (const account of this.accounts) {
      if (account.heldUsd === 0 || account.recalled) continue;
      account.recalled = true;
      account.send({ serial: ++account.serial, limitUsd: 0, remainingUsd: 0 });
    }
  }

  private refuse(account: Account, refusal: BudgetGrant['refusal']): BudgetGrant {
    return { serial: ++account.serial, limitUsd: 0, remainingUsd: 0, refusal };
  }

  private hasUnlent(): boolean {
    return this.unlentUsd() > ROUNDING_USD;
  }

  private unlentUsd(): number {
    return [...this.accounts].reduce(
      (left, { heldUsd }) => left - heldUsd,
      this.view.budgetUsd - this.view.usage.costUsd,
    );
  }
}
