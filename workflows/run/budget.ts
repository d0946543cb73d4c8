import type { Answer } from '../../interpreter';
import { dollars, type Need, NO_USAGE, subtractUsage, type Usage, wantedUsd } from '../../protocol/usage';
import type { BudgetGrant } from '../../record/agent';
import { budgetIn, budgetQuestion } from '../../record/agent-questions';
import type { QuestionSpec } from '../../record/questions';
import type { RunView } from '../../record/view';
import { clipped, type Slice, sliceFor, type Supply } from './slices';

const ROUNDING_USD = 1e-9;
/** An agent learns what it needs from its first turn, which makes no request if its slice is too small. */
const UNKNOWN_NEED: Need = { inputUsd: 0, outputUsd: 0, leastOutputUsd: 0 };

/** One running agent's standing with the budget. */
export class Account {
  usage = NO_USAGE;
  serial = 0;
  limitUsd = 0;
  /** It knows that its slice is wanted back, and has not yet said how much of it is spent. */
  recalled = false;
  /** Its cost when its last slice was recalled. */
  recalledAtUsd?: number;

  constructor(
    readonly step: { id: string; name: string },
    public capUsd: number,
    readonly send: (grant: BudgetGrant) => void,
    readonly isProgram = false,
  ) {}

  get heldUsd(): number {
    return Math.max(0, this.limitUsd - this.usage.costUsd);
  }
}

/** An agent that waits for a slice. */
interface Claim {
  account: Account;
  need: Need;
  grant?: BudgetGrant;
}

/**
 * The run's budget. Agents are lent slices of it, and no request may cost more than its agent holds. When an agent's
 * next request does not fit, the slices are called back. If it still does not fit, it is made alone, with all that
 * is left. So only one request can pass the budget, and a person is asked only when nothing is left.
 */
export class Budget {
  /** By step: what turns of the last Temporal run had reserved, until those steps begin again. */
  private readonly carried = new Map<string, number>();
  /** An agent has had to wait while some of the money was carried. */
  hasWaitedForCarried = false;
  private asking = false;
  private isSpent = false;
  private readonly accounts = new Set<Account>();
  private claims: Claim[] = [];

  constructor(
    private readonly view: RunView,
    private readonly questions: { ask(spec: QuestionSpec): Promise<Answer> },
    private readonly until: (holds: () => boolean) => Promise<void>,
    /** A person chose to stop at the cap. */
    public refused = false,
    private readonly onRefusal?: () => void,
  ) {}

  open(account: Account): void {
    this.accounts.add(account);
  }

  close(account: Account): void {
    this.accounts.delete(account);
    this.claims = this.claims.filter((claim) => claim.account !== account);
    this.serve();
  }

  /** `usage` is the agent's total so far. With the serial of its latest grant, it also returns that slice. */
  record(account: Account, usage: Usage, serial?: number): void {
    if (usage.inputTokens > account.usage.inputTokens || usage.costUsd > account.usage.costUsd) {
      this.view.charge(account.step.id, subtractUsage(usage, account.usage));
      account.usage = usage;
    }
    if (serial === account.serial) Object.assign(account, { limitUsd: 0, recalled: false });
    this.serve();
  }

  carry(step: string, reservedUsd = 0): void {
    if (reservedUsd > 0) this.carried.set(step, reservedUsd);
  }

  /** Lets others have what was carried for a step. */
  release(step: string): void {
    if (this.carried.delete(step)) this.serve();
  }

  /** For an agent of the last Temporal run. It holds only what its turn had reserved, if one was under way. */
  restore(account: Account, reservedUsd = 0): BudgetGrant {
    if (reservedUsd === 0) return this.nothing(account);
    const grant = this.grant(account, { usd: reservedUsd, shareUsd: 0 }, true);
    this.carried.delete(account.step.id);
    this.serve();
    return grant;
  }

  async lend(account: Account, need = UNKNOWN_NEED): Promise<BudgetGrant> {
    const { step, usage } = account;
    if (usage.costUsd >= account.capUsd) {
      const raised = budgetIn(
        await this.questions.ask(budgetQuestion(step, 'step', usage.costUsd, account.capUsd)),
      );
      if (!raised)
        return this.nothing(account, { error: `stopped at its budget of ${dollars(account.capUsd)}` });
      account.capUsd = raised;
    }

    const claim: Claim = { account, need };
    // Those that have begun go first, so that a short budget finishes some steps, and does not just begin them all.
    const place =
      usage.costUsd > 0 ? this.claims.findIndex((other) => other.account.usage.costUsd === 0) : -1;
    this.claims.splice(place < 0 ? this.claims.length : place, 0, claim);
    // The agents of a fan-out all come in first, and so get equal shares.
    await this.until(() => true);
    if (!claim.grant) this.serve();
    while (!claim.grant) await this.view.whileWaiting(step.id, () => this.waitOrAsk(claim));
    return claim.grant;
  }

  private async waitOrAsk(claim: Claim): Promise<void> {
    const mayAsk = (): boolean => this.isSpent && !this.asking;
    if (!mayAsk()) return this.until(() => claim.grant !== undefined || mayAsk());
    this.asking = true;
    try {
      const { usage, budgetUsd } = this.view;
      const raised = budgetIn(
        await this.questions.ask(budgetQuestion(claim.account.step, 'run', usage.costUsd, budgetUsd)),
      );
      if (raised) this.view.budgetUsd = raised;
      else {
        this.refused = true;
        this.onRefusal?.();
      }
      this.serve();
    } finally {
      this.asking = false;
    }
  }

  /** Gives slices to those that wait, in their order, as far as the money goes. */
  private serve(): void {
    this.isSpent = false;
    if (this.claims.length === 0) return;
    if (this.refused) {
      const error = `stopped at the run's budget of ${dollars(this.view.budgetUsd)}`;
      for (const claim of this.claims.splice(0))
        claim.grant = this.nothing(claim.account, { error, fatal: true });
      return;
    }

    const supply = this.supply();
    const isShort = supply.wantedUsd > supply.unlentUsd;
    let { unlentUsd } = supply;
    let isAnyLent = this.carried.size > 0 || [...this.accounts].some(({ heldUsd }) => heldUsd > 0);
    for (let claim; (claim = this.claims[0]) && unlentUsd > ROUNDING_USD; this.claims.shift()) {
      const { account, need } = claim;
      if (neededUsd(claim) > unlentUsd && isAnyLent) break;
      const slice = sliceFor(need, supply, account);
      const usd = Math.min(slice.usd, clipped(need, unlentUsd), clipped(need, roomUsd(account)));
      // A recall can overtake its grant. Two agents would then take the money from each other for ever, unused.
      const isOwedTurn = account.recalledAtUsd === account.usage.costUsd;
      claim.grant = this.grant(account, { ...slice, usd }, isShort || isOwedTurn);
      unlentUsd -= usd;
      isAnyLent = true;
    }
    if (this.claims.length === 0) return;
    this.isSpent = !isAnyLent;
    this.hasWaitedForCarried ||= this.carried.size > 0;
    this.recall();
  }

  private supply(): Supply {
    const carriedUsd = [...this.carried.values()].reduce((sum, usd) => sum + usd, 0);
    const leftUsd = this.view.budgetUsd - this.view.usage.costUsd - carriedUsd;
    return {
      leftUsd,
      unlentUsd: [...this.accounts].reduce((rest, { heldUsd }) => rest - heldUsd, leftUsd),
      wantedUsd: this.claims.reduce((sum, claim) => sum + neededUsd(claim), 0),
      agents: this.accounts.size,
      waiting: this.claims.length,
    };
  }

  private grant(account: Account, { usd, shareUsd }: Slice, once: boolean): BudgetGrant {
    const { costUsd } = account.usage;
    account.limitUsd = costUsd + usd;
    account.recalled = once;
    account.recalledAtUsd = undefined;
    const renewAtUsd = Math.min(costUsd + shareUsd, account.capUsd);
    return { serial: ++account.serial, limitUsd: account.limitUsd, renewAtUsd, once };
  }

  private recall(): void {
    for (const account of this.accounts) {
      if (account.heldUsd === 0 || account.recalled) continue;
      account.recalled = true;
      account.recalledAtUsd = account.usage.costUsd;
      account.send(this.nothing(account));
    }
  }

  private nothing(account: Account, refusal?: BudgetGrant['refusal']): BudgetGrant {
    return { serial: ++account.serial, limitUsd: 0, renewAtUsd: 0, refusal };
  }
}

/** What is left of a step's own budget. */
function roomUsd({ capUsd, usage }: Account): number {
  return capUsd - usage.costUsd;
}

function neededUsd({ account, need }: Claim): number {
  return Math.min(wantedUsd(need), clipped(need, roomUsd(account)));
}
