import type { Engine } from '../../client/engine';
import { UsageError } from '../../project/errors';
import { readDailyBudget } from '../../project/settings/daily-budget';
import { dayOf, startOf } from '../../protocol/days';
import { isOpen, type RunSummary } from '../../protocol/run';
import { addUsage, NO_USAGE } from '../../protocol/usage';
import { DailySpending } from '../../record/daily-spending';
import { SpendLog } from '../../record/spend-log';
import { type RangeOptions, rangeOf } from './range';
import { addSpent, type CostReport, type Dimension, DIMENSIONS, groupBy, NOTHING } from './rows';
import { byRun, importUnlogged } from './unlogged';

export interface CostOptions extends RangeOptions {
  /** Default: all four. */
  by?: readonly Dimension[];
  /** Only this project's runs. */
  here?: boolean;
}

/** What runs have cost, from the home's spend log. */
export class Costs {
  private readonly log: SpendLog;
  private readonly daily: DailySpending;

  constructor(private readonly engine: Engine) {
    this.log = new SpendLog(engine.home.path);
    this.daily = new DailySpending(engine.home.path);
  }

  async report({ by = DIMENSIONS, here, ...range }: CostOptions = {}): Promise<CostReport> {
    const stranger = by.find((name) => !DIMENSIONS.includes(name));
    if (stranger !== undefined)
      throw new UsageError(`costs are by ${DIMENSIONS.join(', ')}, and not by ${JSON.stringify(stranger)}`);
    const { since, until } = rangeOf(range);
    const { project, homePath, variables } = this.engine.workspace;
    const settingUsd = readDailyBudget(project, homePath, variables);
    const [from, to] = [startOf(since), startOf(until, 1)];

    const ofOpenRuns = await importUnlogged(this.engine, this.log);
    const charges = [...this.log.between(from, to), ...ofOpenRuns.filter(({ at }) => at >= from && at < to)]
      .filter((charge) => !here || charge.project === project)
      .map((charge) => ({ ...charge, day: dayOf(charge.at), guessedUsd: charge.guessedUsd ?? 0 }));
    const dimensions = [...new Set(by)];
    const rows = groupBy(charges, dimensions);
    const { spentUsd, capUsd } = this.daily.today(settingUsd);
    const today = { spentUsd, budgetUsd: Number.isFinite(capUsd) ? capUsd : null };
    return { since, until, by: dimensions, rows, total: rows.reduce(addSpent, NOTHING), today };
  }

  /** An agent reports to its run only now and then, so the log knows more of an open run than the run does. */
  upToDate(runs: RunSummary[]): RunSummary[] {
    const starts = runs.flatMap(({ status, startedAt }) => (isOpen(status) ? Date.parse(startedAt) : []));
    if (starts.length === 0) return runs;
    const charges = byRun(this.log.between(starts.reduce((left, right) => Math.min(left, right))));
    return runs.map((run) => {
      if (!isOpen(run.status)) return run;
      // An earlier run may have had the same id.
      const startedAt = Date.parse(run.startedAt);
      const own = (charges.get(run.id) ?? []).filter(({ at }) => at >= startedAt);
      const usage = own.reduce((sum, charge) => addUsage(sum, charge), NO_USAGE);
      return usage.costUsd > run.usage.costUsd ? { ...run, usage } : run;
    });
  }
}
