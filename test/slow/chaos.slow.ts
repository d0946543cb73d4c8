import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { Home } from '../../storage/home';
import { signal } from '../../storage/signal';
import { type Folder, useWorld } from '../support/world';
import { randomFlows } from './random-flow';

const SEED = Number(process.env.CHAOS_SEED ?? 1);
const KILLS = Number(process.env.CHAOS_KILLS ?? 200);
const FLOWS_AT_ONCE = 4;
const TURNS = 3;

const world = useWorld();

/** Plays a flow to its end, and answers each question from its prompt. */
async function play(folder: Folder, flow: string, maxHistoryEvents?: number) {
  const handle = await folder.start(flow, { maxHistoryEvents });
  const answered: string[] = [];
  for (let question; (question = await handle.nextQuestion());) {
    const words = `re-${question.prompt}`;
    const reply =
      question.kind === 'approval' ? { decision: 'approve' as const, note: words } : { text: words };
    expect(await handle.answer({ question: question.id, ...reply })).toMatchObject({ taken: true });
    answered.push(question.prompt);
  }
  const { status, output, vars, error, steps, usage } = await handle.result();
  return {
    flow,
    status,
    output,
    vars,
    error,
    usage,
    steps: steps.map(({ id, status }) => `${id} ${status}`).sort(),
    commands: folder.read('log').split('\n').filter(Boolean).sort(),
    answered: answered.sort(),
  };
}

test(`runs are unchanged by ${KILLS} kills (seed ${SEED})`, async () => {
  world.model.script = async ({ prompt, turn }) => {
    await sleep(300);
    const id = prompt.replace(/^<previous_step>.*<\/previous_step>\s*/s, '').split(' ')[0];
    const usage = { input_tokens: 100, output_tokens: 10 };
    const tools = [{ name: 'bash', input: { command: `echo ${id}-${turn} >> log; sleep 0.3` } }];
    return turn < TURNS ? { usage, tools } : { usage, text: `${id} of ${prompt.length}` };
  };
  const home = new Home(world.tenutoHome);
  const blows = fc.sample(
    fc.record({
      // A lost task takes five seconds to be given up, so nothing would move if every pause were short.
      afterMs: fc.oneof(
        { arbitrary: fc.nat(2000), weight: 2 },
        { arbitrary: fc.integer({ min: 6500, max: 8000 }), weight: 1 },
      ),
      victim: fc.constantFrom('worker', 'server', 'both'),
      whileStarting: fc.nat(4).map((n) => n === 0),
    }),
    { seed: SEED, numRuns: KILLS * 10 },
  );
  const totals = {
    kills: 0,
    worker: 0,
    server: 0,
    both: 0,
    flows: 0,
    steps: 0,
    commands: 0,
    answers: 0,
    requests: 0,
    repeatedRequests: 0,
  };

  for (let round = 0; totals.kills < KILLS; round++) {
    const flows = randomFlows(SEED * 1000 + round, FLOWS_AT_ONCE);
    world.model.requests.length = 0;
    const calm = await Promise.all(flows.map((flow) => play(world.folder(), flow)));
    const needed = world.model.requests.splice(0).length;

    let playing = true;
    // Half of them also continue as new every few steps.
    const disturbed = Promise.all(
      flows.map((flow, index) => play(world.folder(), flow, index % 2 ? 60 : undefined)),
    );
    void disturbed.catch(() => undefined).then(() => (playing = false));
    while (playing && totals.kills < KILLS) {
      const { afterMs, victim, whileStarting } = blows.pop()!;
      const worker = home.worker(home.workerNames()[0]);
      const isUp = () =>
        [worker, home.server].every(
          (daemon) => daemon.isAlive() && (whileStarting || daemon.markedAt('ready')),
        );
      while (playing && !isUp()) await sleep(50);
      await sleep(whileStarting ? afterMs % 500 : afterMs);
      const pids = {
        worker: [worker.pid()],
        server: [home.server.pid()],
        both: [worker.pid(), home.server.pid()],
      }[victim];
      if (!playing || pids.includes(undefined)) continue;
      for (const pid of pids) signal(pid!, 'SIGKILL');
      totals.kills++;
      totals[victim]++;
      await sleep(100);
    }

    expect(await disturbed).toEqual(calm);
    for (const { status, steps, commands, answered } of calm) {
      expect(status).toBe('completed');
      totals.flows++;
      totals.steps += steps.length;
      totals.commands += commands.length;
      totals.answers += answered.length;
    }
    totals.requests += needed;
    totals.repeatedRequests += world.model.requests.length - needed;
    process.stderr.write(`${JSON.stringify(totals)}\n`);
    await world.cleanUp();
  }
});
