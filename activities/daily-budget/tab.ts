import { z } from 'zod';
import { parseJson } from '../../interpreter/values';
import { modelId } from '../../project/models';
import { readDailyBudget } from '../../project/settings/daily-budget';
import { type Need, NO_USAGE, subtractUsage, type Usage } from '../../protocol/usage';
import { SpendLog } from '../../record/spend-log';
import { writeSoon } from '../../storage/backlog';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, detachSignal } from '../context';
import { interrupt, isInterrupted } from '../steering/interruption';
import { DailyGate } from './gate';
import type { Hold } from './holds';

const LOGGED = 'logged.jsonl';
const TAIL_BYTES = 1000;

const loggedSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number(),
  guessedUsd: z.number(),
});

type Logged = z.infer<typeof loggedSchema>;

/** One turn's dealings with the home's money: what it may start, and what it has spent. */
export class TurnTab {
  private readonly gate: DailyGate;
  private readonly settingUsd: number;

  constructor(
    private readonly activity: ActivityContext,
    private readonly turn: Spool,
  ) {
    const { home, context, variables } = activity;
    this.gate = DailyGate.of(home.path);
    this.settingUsd = readDailyBudget(context.project, home.path, variables);
  }

  /** Holds the most that a request can cost. Absent if the request may not be made. */
  admit(usd: number): Promise<Hold | undefined> {
    return this.gate.admit(usd, this.settingUsd, {
      signal: detachSignal(),
      isWanted: () => !isInterrupted(this.turn),
    });
  }

  /** The need of a request that was not admitted. The reason may be that a person has stepped in. */
  unmet(need: Need): Need {
    return isInterrupted(this.turn) ? need : { ...need, isOverDailyBudget: true };
  }

  /** For a program that an earlier attempt started. */
  hold(usd: number): Hold {
    return this.gate.hold(usd);
  }

  /** Has a program stop before its next request, as it would for a person, once the day's money is used up. */
  async stopIfUsedUp(hold: Hold): Promise<void> {
    if (this.gate.isUsedUpFor(hold, this.settingUsd)) await interrupt(this.turn);
  }

  /** How much of the work in this spool is in the spend log. */
  logged(work: Spool): Logged {
    const lines = work.tail(LOGGED, TAIL_BYTES).split('\n');
    const last = lines.map((line) => loggedSchema.safeParse(parseJson(line)).data).findLast(Boolean);
    return last ?? { ...NO_USAGE, guessedUsd: 0 };
  }

  /** Logs what is new of `total`, which is all that the work in this spool has used. So no attempt logs it again. */
  log(work: Spool, total: Usage, model: string, guessedUsd: number): void {
    const before = this.logged(work);
    const added = subtractUsage(total, before);
    const addedGuessUsd = Number((guessedUsd - before.guessedUsd).toFixed(9));
    if ([added.inputTokens, added.outputTokens, added.costUsd, addedGuessUsd].every((one) => one === 0))
      return;
    const { home, context } = this.activity;
    new SpendLog(home.path).add({
      ...{ at: Date.now(), run: context.run, flow: context.flow ?? '(unknown)', project: context.project },
      ...{ model: modelId(model), ...added, guessedUsd: addedGuessUsd || undefined },
    });
    writeSoon(work.file(LOGGED), `\n${JSON.stringify({ ...total, guessedUsd })}`, 'append');
  }

  /** Like `log`, for work whose latest request was made on this model. */
  logRequest(work: Spool, total: Usage, model: string, isGuess: boolean): void {
    const before = this.logged(work);
    this.log(work, total, model, before.guessedUsd + (isGuess ? total.costUsd - before.costUsd : 0));
  }
}
