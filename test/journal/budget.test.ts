import fc from 'fast-check';
import { addUsage, NO_USAGE } from '../../protocol/usage';
import type { BudgetGrant } from '../../record/agent';
import { promisesSettled } from '../../record/rebuild/settling';
import { RunView } from '../../record/view';
import { Account, Budget } from '../../workflows/run/budget';

const cents = (min: number, max: number) => fc.integer({ min, max }).map((count) => count / 100);

const scenario = fc.record({
  budgetUsd: cents(5, 400),
  agents: fc.array(
    fc.record({
      costs: fc.array(cents(1, 40), { minLength: 1, maxLength: 8 }),
      capUsd: fc.option(cents(5, 100)),
    }),
    { minLength: 1, maxLength: 8 },
  ),
  /** How often a person agrees to more. */
  raises: fc.nat(6),
  /** Which of the signals and replies that are on their way arrives next. */
  picks: fc.array(fc.nat(), { minLength: 1, maxLength: 50 }),
});

/** Agents that keep to their side of the protocol, over a network that delivers in any order. */
async function play({ budgetUsd, agents, raises, picks }) {
  const view = new RunView({ id: 'run', flow: 'flow', startedAt: '', now: () => 0, newSpool: () => '' });
  view.budgetUsd = budgetUsd;
  const underWay: (() => void)[] = [];
  const later = () => new Promise<void>((resolve) => underWay.push(resolve));
  const waiters = new Map<() => boolean, () => void>();
  const until = (holds: () => boolean) => new Promise<void>((resolve) => waiters.set(() => holds(), resolve));
  const log = {
    spentUsd: 0,
    requests: 0,
    ended: 0,
    askedWithUsd: [] as number[],
    startedOverUsd: [] as number[],
  };

  const desk = {
    async ask({ key, default: more }) {
      if (key === 'budget') log.askedWithUsd.push(view.budgetUsd - log.spentUsd);
      await later();
      return raises-- > 0
        ? ({ decision: 'approve', value: more } as const)
        : ({ decision: 'reject', note: '' } as const);
    },
  };
  const budget = new Budget(view, desk as never, until);

  async function work({ costs, capUsd }, index: number) {
    let usage = NO_USAGE;
    let isOver = false;
    let grant: BudgetGrant;
    const report = (wantsMore: boolean) => {
      const [news, { serial }] = [usage, grant];
      void later().then(async () => {
        if (isOver) return;
        const isCurrent = serial === account.serial;
        budget.record(account, news, serial);
        if (wantsMore && isCurrent) account.send(await budget.lend(account));
      });
    };
    const account = new Account({ id: `${index}`, name: 'agent' }, capUsd ?? Infinity, (sent) => {
      void later().then(() => {
        if (sent.serial <= grant.serial) return;
        grant = sent;
        if (sent.limitUsd === 0) report(false);
      });
    });
    await later();
    budget.open(account);
    grant = await budget.lend(account);
    for (const costUsd of costs) {
      while (!grant.refusal && usage.costUsd >= grant.limitUsd) {
        const { serial } = grant;
        report(true);
        await until(() => grant.serial > serial);
      }
      if (grant.refusal) break;
      log.startedOverUsd.push(usage.costUsd - account.capUsd);
      await later();
      usage = addUsage(usage, { inputTokens: 1, outputTokens: 1, costUsd });
      log.spentUsd += costUsd;
      log.requests++;
    }
    await later();
    isOver = true;
    budget.record(account, usage, account.serial);
    budget.close(account);
    log.ended++;
  }

  agents.forEach((agent, index) => void work(agent, index));
  for (let turn = 0; turn < 100_000; turn++) {
    await promisesSettled();
    const ready = [...waiters].filter(([holds]) => holds());
    for (const [holds, resolve] of ready) if (waiters.delete(holds)) resolve();
    if (ready.length > 0) continue;
    if (underWay.length === 0) break;
    underWay.splice(picks[turn % picks.length] % underWay.length, 1)[0]();
  }
  return { ...log, view, refused: budget.refused };
}

test('every agent ends, every cent is counted, and a budget is passed by at most one request for each agent', () =>
  fc.assert(
    fc.asyncProperty(scenario, async (given) => {
      const { spentUsd, requests, ended, askedWithUsd, startedOverUsd, view, refused } = await play(given);
      expect(ended).toBe(given.agents.length);
      expect(view.usage.costUsd).toBeCloseTo(spentUsd, 6);
      const oneEach = given.agents.reduce((sum, { costs }) => sum + Math.max(...costs), 0);
      expect(spentUsd).toBeLessThanOrEqual(view.budgetUsd + oneEach);
      // A person is asked only when nothing is left, and no request starts at a step's own cap.
      expect(askedWithUsd.filter((left) => left > 1e-6)).toEqual([]);
      expect(startedOverUsd.filter((over) => over >= 0)).toEqual([]);
      if (!refused && given.agents.every(({ capUsd }) => capUsd === null))
        expect(requests).toBe(given.agents.flatMap(({ costs }) => costs).length);
    }),
    { seed: 13, numRuns: Number(process.env.JOURNAL_RUNS ?? 300) },
  ));
