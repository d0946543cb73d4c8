import fc from 'fast-check';
import { addUsage, type Need, NO_USAGE } from '../../protocol/usage';
import type { AgentState, BudgetGrant } from '../../record/agent';
import { heldUsd, holdsEnough } from '../../record/agent-state';
import { promisesSettled } from '../../record/rebuild/settling';
import { RunView } from '../../record/view';
import { Account, Budget } from '../../workflows/run/budget';

const LEAST_OUTPUT_USD = 0.01;
const USUAL_OUTPUT_USD = 0.04;
const MAX_STEPS = 10_000;

const cents = (min: number, max: number) => fc.integer({ min, max }).map((count) => count / 100);

const scenario = fc.record({
  budgetUsd: cents(5, 600),
  agents: fc.array(
    fc.record({
      /** `cached` is the part of the worst case of its input that is not charged. */
      requests: fc.array(
        fc.record({ inputUsd: cents(1, 20), cached: cents(0, 90), outputUsd: cents(1, 40) }),
        {
          minLength: 1,
          maxLength: 6,
        },
      ),
      capUsd: fc.option(cents(5, 100)),
      isProgram: fc.boolean(),
    }),
    { minLength: 1, maxLength: 30, size: 'max' },
  ),
  /** How often a person agrees to more. */
  raises: fc.nat(6),
  /** Which of the signals and replies that are on their way arrives next. */
  picks: fc.array(fc.nat(), { minLength: 1, maxLength: 50 }),
});

function newView(budgetUsd: number) {
  const view = new RunView({ id: 'run', flow: 'flow', startedAt: '', now: () => 0, newSpool: () => '' });
  view.budgetUsd = budgetUsd;
  return view;
}

/** Agents that keep to their side of the protocol, over a network that delivers in any order. */
async function play({ budgetUsd, agents, raises, picks, together }) {
  const view = newView(budgetUsd);
  const underWay: (() => void)[] = [];
  const later = () => new Promise<void>((resolve) => underWay.push(resolve));
  const waiters = new Map<() => boolean, () => void>();
  const until = (holds: () => boolean) => new Promise<void>((resolve) => waiters.set(() => holds(), resolve));
  const log = {
    spentUsd: 0,
    replies: 0,
    ended: 0,
    signals: 0,
    waits: 0,
    mostAtOnce: 0,
    askedWithUsd: [] as number[],
    startedOverUsd: [] as number[],
    /** The budgets that a request ended above, once for each such request. */
    passed: [] as number[],
  };
  let atOnce = 0;
  const whileWaiting = view.whileWaiting.bind(view);
  view.whileWaiting = (id, work) => (log.waits++, whileWaiting(id, work));

  const questions = {
    async ask({ key, default: more }) {
      if (key === 'budget') log.askedWithUsd.push(view.budgetUsd - log.spentUsd);
      await later();
      return raises-- > 0
        ? ({ decision: 'approve', value: more } as const)
        : ({ decision: 'reject', note: '' } as const);
    },
  };
  const budget = new Budget(view, questions as never, until);

  async function work({ requests, capUsd, isProgram }, index: number) {
    const state = { usage: NO_USAGE } as AgentState;
    let isOver = false;
    const report = (wantsMore: boolean) => {
      const { usage, need, grant } = state;
      grant.limitUsd = 0;
      log.signals++;
      void later().then(async () => {
        if (isOver) return;
        const isCurrent = grant.serial === account.serial;
        budget.record(account, usage, grant.serial);
        if (wantsMore && isCurrent) account.send(await budget.lend(account, need));
      });
    };
    const receive = (grant: BudgetGrant) => {
      if (grant.serial <= state.grant.serial) return;
      state.grant = grant;
      if (grant.limitUsd === 0 && state.reservedUsd === undefined) report(false);
    };
    const send = (grant: BudgetGrant) => void later().then(() => started.then(() => receive(grant)));
    const account = new Account({ id: `${index}`, name: 'agent' }, capUsd ?? Infinity, send, isProgram);

    /** Returns whether the reply was whole. */
    async function turn({ inputUsd, cached, outputUsd }, allowedUsd: number) {
      const needing = (outputUsd: number): Need => ({
        inputUsd,
        outputUsd,
        leastOutputUsd: LEAST_OUTPUT_USD,
      });
      const roomUsd = allowedUsd - inputUsd + 1e-8;
      state.need = needing(USUAL_OUTPUT_USD);
      if (roomUsd < LEAST_OUTPUT_USD) return later().then(() => false);
      log.startedOverUsd.push(state.usage.costUsd - account.capUsd);
      log.mostAtOnce = Math.max(log.mostAtOnce, ++atOnce);
      await later();
      atOnce--;
      const costUsd = inputUsd * (1 - cached) + Math.min(outputUsd, roomUsd);
      state.usage = addUsage(state.usage, { inputTokens: 1, outputTokens: 1, costUsd });
      log.spentUsd += costUsd;
      if (log.spentUsd > view.budgetUsd + 1e-6) log.passed.push(view.budgetUsd);
      if (outputUsd > roomUsd) state.need = needing(roomUsd * 4);
      return outputUsd <= roomUsd;
    }

    if (!together) await later();
    budget.open(account);
    const started = budget.lend(account).then((grant) => void (state.grant = grant));
    await started;
    for (const left = [...requests]; left.length > 0;) {
      for (
        let isEnough = holdsEnough(state);
        !isEnough && !state.grant.refusal;
        isEnough = heldUsd(state) > 0
      ) {
        const { serial } = state.grant;
        report(true);
        await until(() => state.grant.serial > serial);
      }
      if (state.grant.refusal) break;
      if (await turn(left[0], (state.reservedUsd = heldUsd(state)))) {
        left.shift();
        log.replies++;
      }
      state.reservedUsd = undefined;
      if (left.length > 0 && (state.grant.once || state.grant.limitUsd === 0)) report(false);
      // Its tools run.
      await later();
    }
    isOver = true;
    budget.record(account, state.usage, account.serial);
    budget.close(account);
    log.ended++;
  }

  agents.forEach((agent, index) => void work(agent, index));
  for (let step = 0; ; step++) {
    if (step === MAX_STEPS) throw new Error('the agents go round in circles');
    await promisesSettled();
    const ready = [...waiters].filter(([holds]) => holds());
    for (const [holds, resolve] of ready) if (waiters.delete(holds)) resolve();
    if (ready.length > 0) continue;
    if (underWay.length === 0) break;
    underWay.splice(picks[step % picks.length] % underWay.length, 1)[0]();
  }
  return { ...log, view, refused: budget.refused };
}

test('every agent ends, every cent is counted, and only one request passes a budget', () =>
  fc.assert(
    fc.asyncProperty(scenario, fc.boolean(), async (given, together) => {
      const played = await play({ ...given, together });
      const { spentUsd, replies, ended, askedWithUsd, startedOverUsd, passed, view, refused } = played;
      expect(ended).toBe(given.agents.length);
      expect(view.usage.costUsd).toBeCloseTo(spentUsd, 6);
      expect(passed).toEqual([...new Set(passed)]);
      // That request's reply is clipped too, so it is over by little more than its input.
      const requests = given.agents.flatMap((agent) => agent.requests);
      const dearestInputUsd = Math.max(...requests.map(({ inputUsd }) => inputUsd));
      expect(spentUsd).toBeLessThanOrEqual(view.budgetUsd + dearestInputUsd + LEAST_OUTPUT_USD + 1e-6);
      // A person is asked only when nothing is left, and no request starts at a step's own cap.
      expect(askedWithUsd.filter((left) => left > 1e-6)).toEqual([]);
      expect(startedOverUsd.filter((over) => over >= 0)).toEqual([]);
      if (!refused && given.agents.every(({ capUsd }) => capUsd === null))
        expect(replies).toBe(requests.length);
    }),
    // Shrinking takes minutes.
    { seed: 13, endOnFailure: true, numRuns: Number(process.env.JOURNAL_RUNS ?? 300) },
  ));

test('two agents whose recalls overtake their grants do not take the money from each other for ever', async () => {
  const agents = [0.01, 0.02].map((inputUsd) => ({
    requests: [{ inputUsd, cached: 0, outputUsd: 0.01 }],
    capUsd: null,
    isProgram: false,
  }));
  const played = await play({ budgetUsd: 0.09, agents, raises: 0, picks: [21, 0], together: true });
  expect(played).toMatchObject({ ended: 2, replies: 2 });
});

/** Each request is Opus with its web searches at worst, and usually far less. */
const usual = (count: number, turns: number, isProgram = false) =>
  Array.from({ length: count }, () => ({
    requests: Array(turns).fill({ inputUsd: 0.13, cached: 0.95, outputUsd: 0.01 }),
    capUsd: null,
    isProgram,
  }));

const fifty = (together: boolean) =>
  play({ budgetUsd: 20, agents: usual(50, 8), raises: 0, picks: [0], together });

test('fifty agents that begin together on $20 never wait', async () => {
  expect(await fifty(true)).toMatchObject({ replies: 400, waits: 0, mostAtOnce: 50, signals: 50 });
});

test('fifty that begin one by one need one recall, since the first were lent more than they use', async () => {
  const played = await fifty(false);
  expect(played.replies).toBe(400);
  expect(played.waits).toBeLessThanOrEqual(1);
  expect(played.mostAtOnce).toBeGreaterThanOrEqual(45);
  expect(played.signals).toBeLessThan(300);
});

test('a turn that was under way at a rollover keeps what it reserved', async () => {
  const budget = new Budget(newView(1), { ask: () => new Promise(() => undefined) }, async () => undefined);
  const [old, fresh] = ['old', 'fresh'].map((id) => new Account({ id, name: id }, Infinity, () => undefined));
  budget.carriedUsd = 0.9;
  budget.open(fresh);
  expect((await budget.lend(fresh)).limitUsd).toBeLessThanOrEqual(0.1);
  budget.open(old);
  expect(budget.restore(old, 0.9)).toMatchObject({ limitUsd: 0.9, once: true });
  expect(budget.carriedUsd).toBe(0);
});
