import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DailyGate } from '../../activities/daily-budget/gate';
import { readDailyBudget } from '../../project/settings/daily-budget';
import { readEnvironment, variablesOf } from '../../project/variables';
import { DailySpending } from '../../record/daily-spending';
import { SpendLog } from '../../record/spend-log';
import { makeEphemeralHome } from '../../storage/ephemeral';

const newFolder = () => mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'cost-'));
const WANTED = { isWanted: () => true };

function charge(home: string, costUsd: number, more = {}) {
  const names = { run: 'run', flow: 'flow', project: '/project', model: 'model' };
  new SpendLog(home).add({ at: Date.now(), ...names, inputTokens: 1, outputTokens: 1, costUsd, ...more });
}

afterEach(() => jest.restoreAllMocks());

describe('the setting', () => {
  function capOf({ home, project, dotenv, shell }: Record<string, string | undefined>) {
    const [homePath, root] = [newFolder(), newFolder()];
    mkdirSync(join(root, '.tenuto'));
    if (home) writeFileSync(join(homePath, 'config.yaml'), `dailyBudget: ${home}`);
    if (project) writeFileSync(join(root, '.tenuto', 'config.yaml'), `dailyBudget: ${project}`);
    if (dotenv) writeFileSync(join(root, '.env'), `TENUTO_DAILY_BUDGET=${dotenv}`);
    const environment = readEnvironment(root, root, { TENUTO_HOME: homePath, TENUTO_DAILY_BUDGET: shell });
    return readDailyBudget(root, homePath, variablesOf(environment));
  }

  test.each([
    [{}, 100],
    [{ home: '$250' }, 250],
    [{ home: 'off' }, Infinity],
    [{ home: 'false', project: '5' }, 5],
    [{ home: '10', project: '50' }, 10],
    [{ project: 'off' }, 100],
    [{ home: '10', dotenv: 'off' }, 10],
    [{ home: '10', dotenv: '2' }, 2],
    [{ home: '10', project: '5', shell: 'off' }, Infinity],
  ])('%j gives %d', (given, usd) => expect(capOf(given)).toBe(usd));

  test.each(['0', '-1', 'lots', 'true', '.inf'])('%s is refused', (value) => {
    expect(() => capOf({ home: value })).toThrow('must be an amount above 0, or off');
    expect(() => capOf({ shell: value })).toThrow('TENUTO_DAILY_BUDGET must be an amount above 0, or off');
  });
});

test('spending, a raise and a refusal all end at local midnight', async () => {
  const home = newFolder();
  const spending = new DailySpending(home);
  const now = jest.spyOn(Date, 'now').mockReturnValue(new Date(2026, 2, 1, 23, 59, 59).getTime());
  charge(home, 12);
  charge(home, 500, { isImported: true });
  await spending.answer(11);
  await spending.answer();
  expect(spending.today(10)).toEqual({ spentUsd: 12, capUsd: 11, isDeclined: true });
  expect(spending.today(20).isDeclined).toBe(false);

  now.mockReturnValue(new Date(2026, 2, 2).getTime());
  charge(home, 1);
  expect(spending.today(10)).toEqual({ spentUsd: 1, capUsd: 10, isDeclined: false });
});

test('half a line costs the log no other line', () => {
  const home = newFolder();
  const log = new SpendLog(home);
  charge(home, 1);
  appendFileSync(join(log.folder, readdirSync(log.folder)[0]), '\n{"at":17\0\0');
  expect(log.between()).toHaveLength(1);
  charge(home, 2);
  expect(log.between().map(({ costUsd }) => costUsd)).toEqual([1, 2]);
});

test('a log that was deleted is read afresh', () => {
  const home = newFolder();
  const log = new SpendLog(home);
  charge(home, 1000);
  expect(log.between()).toHaveLength(1);
  rmSync(log.folder, { recursive: true });
  charge(home, 2);
  expect(log.between().map(({ costUsd }) => costUsd)).toEqual([2]);
});

test("an ephemeral run spends the user's daily budget", async () => {
  const home = newFolder();
  charge(makeEphemeralHome(home), 10);
  expect(new DailySpending(home).today(10).spentUsd).toBe(10);
  expect(await new DailyGate(makeEphemeralHome(home)).admit(1, 10, WANTED)).toBeUndefined();
});

test('200 agents in four workers pass the budget by one request at most', async () => {
  const home = newFolder();
  const gates = [1, 2, 3, 4].map(() => new DailyGate(home));
  const agent = async (index: number) => {
    for (let hold; (hold = await gates[index % 4].admit(0.5, 10, WANTED)); hold.release()) {
      await sleep(index % 5);
      charge(home, 0.3);
    }
  };
  await Promise.all(Array.from({ length: 200 }, (_, index) => agent(index)));
  expect(gates[0].spending.today(10).spentUsd).toBe(10.2);
});

test('a free model is never held up, and a dead worker holds nothing', async () => {
  const home = newFolder();
  const gate = new DailyGate(home);
  mkdirSync(join(home, 'spending', 'holds'), { recursive: true });
  writeFileSync(join(home, 'spending', 'holds', `${Date.now()}_50_dead`), '');
  expect(await gate.admit(1, 10, WANTED)).toBeDefined();
  charge(home, 10);
  expect(await gate.admit(1, 10, WANTED)).toBeUndefined();
  expect(await gate.admit(0, 10, WANTED)).toBeDefined();
});

test('as the money runs out, the programs that began last stop first', () => {
  const home = newFolder();
  const gate = new DailyGate(home);
  const start = Date.now();
  const holds = [0, 1, 2].map((ms) => (jest.spyOn(Date, 'now').mockReturnValue(start + ms), gate.hold(1)));
  charge(home, 8.5);
  expect(holds.map((hold) => gate.isUsedUpFor(hold, 10))).toEqual([false, false, true]);
});
