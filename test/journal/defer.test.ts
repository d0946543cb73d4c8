import { setImmediate } from 'node:timers/promises';
import { compile } from '../../dsl';
import type { CompiledFlow } from '../../dsl/compiled-flow';
import { matchNodes } from '../../dsl/match-nodes';
import { unchangedNodes } from '../../dsl/unchanged-nodes';
import { MockEffects } from '../../features/flow-tests/mock-effects';
import { parseSpec } from '../../features/flow-tests/spec';
import { type CommandRequest, interpret } from '../../interpreter';
import type { JournalState } from '../../interpreter/journal/entry';
import { Journal } from '../../interpreter/journal/journal';
import { journaled } from '../../interpreter/journal/journaled';
import { resumedJournal } from '../../interpreter/journal/resumed';
import type { RewindOptions } from '../../interpreter/journal/rewind';
import { cancellable, cancellation, nonCancellable } from '../../record/rebuild/cancellation';
import { promisesSettled } from '../../record/rebuild/settling';

interface Options extends RewindOptions {
  failing?: string[];
  cancelAt?: string;
  params?: Record<string, string>;
}

/** Commands that end only after another has. */
const WAITS_FOR = { slow: 'make', late: 'slow' };

/** Runs a flow whose quoted words are commands, and resumes it at each later call. Returns the commands that ran. */
function runner(rollsOver: boolean) {
  let last: { flow: CompiledFlow; journal: JournalState } | undefined;
  return async (text: string, { failing = [], cancelAt, params = {}, ...options }: Options = {}) => {
    const flow = compile({ file: 'a.flow', text: text.replace(/'(.*?)'/g, 'Bash:"$1"') }).compiled!;
    let state: JournalState | undefined;
    if (last) {
      const unchanged = unchangedNodes(last.flow, flow, Object.keys(params));
      const moved = matchNodes(last.flow.body, flow.body);
      const resumed = resumedJournal(last.journal, options, moved, (node) => unchanged.has(node));
      if ('problem' in resumed) throw new Error(resumed.problem);
      state = resumed.journal;
    }
    const done: string[] = [];
    for (let isOver = false; !isOver;) {
      let room = rollsOver ? 1 : Infinity;
      let rollOver!: (isOver: boolean) => void;
      const rolledOver = new Promise<boolean>((resolve) => (rollOver = resolve));
      const pause = () => Promise.race([cancellation(), promisesSettled()]);
      const command = async ({ command: name }: CommandRequest) => {
        if (name === cancelAt) {
          room = Infinity;
          run.cancel();
        }
        if (name === 'hang' || name === cancelAt) return cancellation();
        while (name in WAITS_FOR && !done.includes(WAITS_FOR[name])) await pause().then(() => setImmediate());
        if (room-- <= 0) return new Promise<never>(() => rollOver(false));
        done.push(name);
        return { passed: !failing.includes(name), output: name };
      };
      const waitForEvent = async () => (done.push('event'), { passed: true, output: '' });
      const agent = async () => (done.push('agent'), { passed: true, output: '' });
      const cleanUp = (_: unknown, work: () => Promise<void>) => nonCancellable(work);
      const effects = Object.assign(new MockEffects(flow, parseSpec({})), {
        command,
        cancellable,
        cleanUp,
        waitForEvent,
        agent,
      });
      const hooks = {
        beforeReplay: () => undefined,
        beforeWork: pause,
        tookOver() {},
        fingerprint: async () => '',
      };
      const journal = new Journal(hooks, state);
      const run = cancellable(() => interpret(flow, journaled(effects, journal), { params }).ending);
      isOver = await Promise.race([rolledOver, Promise.allSettled([run.result]).then(() => true)]);
      await promisesSettled();
      state = JSON.parse(JSON.stringify(journal.state()));
    }
    last = { flow, journal: state! };
    return done.join(' ');
  };
}

const FLOW = "'before' -> ['make':it -> defer() => ['rm'] -> 'use' -> 'check'] -> 'after'";

describe.each([false, true])('with a rollover before each step: %s', (rollsOver) => {
  test.each<[Options, Options, string]>([
    [{ failing: ['check'] }, {}, 'make use check rm after'],
    [{ cancelAt: 'check' }, {}, 'make use check rm after'],
    [{ failing: ['check', 'rm'] }, { skip: true }, 'make use rm after'],
    [{ failing: ['make'] }, {}, 'make use check rm after'],
    [{ failing: ['rm'] }, {}, 'rm after'],
    [{ failing: ['rm'] }, { skip: true }, 'after'],
    [{ failing: ['after'] }, {}, 'after'],
    [{}, { from: '7' }, 'make use check rm after'],
  ])('after %j, a resume with %j runs %s', async (first, second, expected) => {
    const run = runner(rollsOver);
    await run(FLOW, first);
    expect(await run(FLOW, second)).toBe(expected);
  });

  test.each([
    ["'after'", "'later'", 'later'],
    ["'rm'", "'remove'", 'remove after'],
    ["'check'", "'verify'", 'make use verify rm after'],
    ["'check'", "'check' -> 'more'", 'make use check more rm after'],
  ])('editing %s to %s runs %s', async (old, edited, expected) => {
    const run = runner(rollsOver);
    await run(FLOW, { failing: ['after'] });
    expect(await run(FLOW.replace(old, edited))).toBe(expected);
  });

  test('what a block read or waited for before it made anything is kept', async () => {
    const run = runner(rollsOver);
    const flow = "@wait-for(job) -> Explore -> 'make' -> defer() => ['rm'] -> @wait-for(ready) -> 'use'";
    expect(await run(flow, { failing: ['use'] })).toBe('event agent make event use rm');
    expect(await run(flow)).toBe('make event use rm');
  });

  test('a new parameter starts again only a block that it may reach', async () => {
    const run = runner(rollsOver);
    const flow = "['make' -> defer() => ['rm'] -> 'use {{A:a}}'] -> 'end {{B:b}}'";
    await run(flow);
    expect(await run(flow, { params: { B: 'x' } })).toBe('end x');
    expect(await run(flow, { params: { A: 'y', B: 'x' } })).toBe('make use y rm');
  });

  test('only the item that failed starts again, and a block around it does so whole', async () => {
    const each = "each([1, 2], limit=1) => ['make {item}' -> defer() => ['rm {item}'] -> 'use {item}']";
    const [alone, nested] = [runner(rollsOver), runner(rollsOver)];
    await alone(each, { failing: ['use 2'] });
    expect(await alone(each)).toBe('make 2 use 2 rm 2');
    const outer = `'up' -> defer() => ['down'] -> ${each}`;
    await nested(outer, { failing: ['use 2'] });
    expect(await nested(outer)).toBe('up make 1 use 1 rm 1 make 2 use 2 rm 2 down');
  });

  test.each([
    "race() => [['a' -> 'b' -> 'c' -> 'make' -> defer() => ['x' -> 'late' -> 'y'] -> 'hang'] || ['slow' -> @fail]]",
    "each([1, 2, 3, 4, 5], limit=2) => [[(if item == 1)~> 'slow' -> @fail] -> [(if item == 4)~> 'make' -> defer() => ['x' -> 'late' -> 'y'] -> 'b'] -> 'a']",
  ])('a halt beside it does not cost a clean-up: %s', async (flow) => {
    expect(await runner(rollsOver)(flow)).toMatch(/slow.* late y/);
  });

  test('the loser of a race cleans up once, before the next step', async () => {
    const run = runner(rollsOver);
    const flow =
      "race() => [['a' -> 'b'] || ['make' -> defer() => ['x' -> 'y'] -> defer() => ['z'] -> 'hang']] -> 'after'";
    expect(await run(flow, { failing: ['after'] })).toMatch(/^(a make|make a) b z x y after$/);
    expect(await run(flow)).toBe('after');
  });
});
