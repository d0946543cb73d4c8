import { compile } from '../../dsl';
import { MockEffects } from '../../features/flow-tests/mock-effects';
import { parseSpec } from '../../features/flow-tests/spec';
import { type Effects, interpret } from '../../interpreter';
import { journaled } from '../../interpreter/journal/journaled';
import type { Carried } from '../../record/carried';
import { RunState } from '../../record/run-state';

// A run's own bookkeeping, with no server and no commands. It prints its timings for docs/reliability.md.

const FLOW = 'Bash:"list":items -> each({items}, as=n, limit=16) => [ Bash:"echo {n}" ]:all -> @stop';
const flow = compile({ file: 'many.flow', text: FLOW }).compiled!;

async function run(count: number, carried?: Carried) {
  let spools = 0;
  const identity = {
    id: 'run',
    flow: 'many',
    startedAt: '',
    now: Date.now,
    newSpool: () => `run/${spools++}`,
  };
  const state = new RunState(identity, () => () => undefined, carried);
  const journal = state.journal({
    beforeReplay: () => undefined,
    beforeWork: async () => undefined,
    fingerprint: async () => null,
  });
  let commands = 0;
  const list = () => Array.from({ length: count }, (_, index) => `n${index}`);
  const own: Partial<Effects> = {
    command: async ({ values }) => (commands++, { passed: true, output: values[0] ?? list() }),
    observe: (event) => state.view.observe(event),
  };
  const effects = Object.assign(new MockEffects(flow, parseSpec({})), own);
  const start = performance.now();
  const running = interpret(flow, journaled(effects, journal), { params: {} });
  const { status } = await running.ending;
  const us = (1000 * (performance.now() - start)) / count;
  expect(status).toBe('completed');
  expect((running.variables().all as string[]).join()).toBe(list().join());
  return { commands, us, carried: state.carried(journal, [], false) };
}

test.each([100_000, 1_000_000])('a run of %i journal entries, and its replay', async (count) => {
  const first = await run(count);
  const mb = process.memoryUsage.rss() / 1e6;
  expect([first.commands, first.carried.journal.entries.length]).toEqual([count + 1, count + 1]);
  const again = await run(count, first.carried);
  expect(again.commands).toBe(0);
  const figures = `${first.us.toFixed(0)} µs each, ${again.us.toFixed(0)} µs to replay, ${mb.toFixed(0)} MB`;
  process.stderr.write(`${count} entries: ${figures}\n`);
});
