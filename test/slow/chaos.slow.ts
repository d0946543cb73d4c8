import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import fc from 'fast-check';
import { TenutoError } from '../../index';
import { historiesOf } from '../../record/rebuild/history';
import { isDiskFull } from '../../storage/disk-space';
import { readText } from '../../storage/files';
import { Home } from '../../storage/home';
import { dataConverter } from '../../storage/payloads';
import { gitIn, lines } from '../plans/support';
import { quietRuntime, replayFailures } from '../support/histories';
import { type Folder, useWorld } from '../support/world';
import { faultsIn, WEIGHTS } from './faults';
import { randomFlows } from './random-flow';

const SEED = Number(process.env.CHAOS_SEED ?? 1);
const FAULTS = Number(process.env.CHAOS_FAULTS ?? 1000);
const FLOWS_AT_ONCE = 4;
const TURNS = 3;
const REPLY_TOKENS = 10;

const world = useWorld();

// After the world has stopped what runs there.
afterAll(() => void execFileSync('umount', ['--lazy', world.tenutoHome]));

/** A command that is typed while the disk is full is refused, so it is typed again. */
async function patiently<T>(work: () => Promise<T>): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (tries === 20 || error instanceof TenutoError === isDiskFull(error)) throw error;
      await sleep(500);
    }
  }
}

/** Plays a flow to its end in a new folder of the repository. It answers each question from its prompt, and resumes after a failure. */
async function play(id: string, flow: string, maxHistoryEvents?: number) {
  const log = join(world.root, `${id}.log`);
  const folder = world.folder().withEnv({ LOG: log });
  const client = folder.client();
  const handle = await patiently(() => client.start({ text: flow }, { id, maxHistoryEvents }));
  const answered = new Map<string, string>();
  const errors: string[] = [];
  for (let resumes = 0; ; resumes++) {
    for (let question; (question = await patiently(() => handle.nextQuestion()));) {
      const words = `re-${question.prompt}`;
      const reply =
        question.kind === 'approval' ? { decision: 'approve' as const, note: words } : { text: words };
      await patiently(() => handle.answer({ question: question.id, ...reply }));
      answered.set(question.id, question.prompt);
    }
    const { status, output, vars, steps, usage, error } = await patiently(() => handle.result());
    errors.push(...steps.flatMap((step) => step.error ?? []), ...(error ? [error.message] : []));
    // Such a step fails and says why, and the run rightly goes another way.
    if (errors.some((error) => error.includes('output is lost'))) return undefined;
    if (status !== 'completed') {
      expect([id, errors.filter((error) => error !== 'exit code 1')]).toEqual([id, []]);
      await patiently(() => client.resume(id));
      continue;
    }
    return {
      flow,
      output,
      vars,
      usage,
      resumes,
      steps: steps
        .filter((step) => step.status !== 'cancelled' && step.name !== 'Bash')
        .map((step) => `${step.id} ${step.status}`)
        .sort(),
      commands: `${readText(log) ?? ''}${folder.read('tools')}`.split('\n').filter(Boolean).sort(),
      answered: [...answered.values()].sort(),
      merged: lines(gitIn(folder)('ls-files')),
    };
  }
}

/** Every history on the server, with how many of their workflow tasks timed out after they had started. */
async function replayAll(folder: Folder) {
  const engine = folder.client()['engine'];
  const call = <T>(work: (client: Client) => Promise<T>) => engine.call(work, { extraMs: 60_000 });
  const workflows = await call(async ({ workflow }) => {
    const all = [];
    for await (const info of workflow.list()) all.push(info);
    return all;
  });
  const found = { histories: 0, timedOutTasks: 0 };
  async function* histories() {
    for (const { workflowId, runId } of workflows) {
      const events = await call((client) => historiesOf(client)(workflowId, runId));
      if (!events.some((event) => event.workflowTaskCompletedEventAttributes)) continue;
      found.histories++;
      found.timedOutTasks += events.filter(
        (event) => Number(event.workflowTaskTimedOutEventAttributes?.startedEventId) > 0,
      ).length;
      yield { workflowId, runId, history: { events } };
    }
  }
  quietRuntime();
  const failures = await replayFailures(histories(), { dataConverter: dataConverter(engine.home) });
  return { ...found, failures };
}

test(`runs are unchanged by ${FAULTS} faults (seed ${SEED})`, async () => {
  mkdirSync(world.tenutoHome);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=400m', 'none', world.tenutoHome]);
  world.model.script = async ({ prompt, turn }) => {
    await sleep(300);
    const id = prompt.replace(/^<previous_step>.*<\/previous_step>\s*/s, '').split(' ')[0];
    const usage = { input_tokens: 100, output_tokens: REPLY_TOKENS };
    const tools = [{ name: 'bash', input: { command: `echo ${id}-${turn} >> tools; sleep 0.3` } }];
    return turn < TURNS ? { usage, tools } : { usage, text: `${id} of ${prompt.length}` };
  };
  const git = gitIn({ path: join(world.root, 'project'), env: world.env });
  git('init', '--quiet');
  git('commit', '--quiet', '--allow-empty', '--message=Begin');
  writeFileSync(join(world.root, 'project', '.git', 'info', 'exclude'), 'tools\n');
  const home = new Home(world.tenutoHome);
  const kinds = Object.entries(WEIGHTS).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight }));
  const draws = fc.sample(
    fc.record({
      kind: fc.oneof(...kinds),
      afterMs: fc.nat(400),
      percent: fc.nat(100),
      run: fc.nat(FLOWS_AT_ONCE - 1),
    }),
    { seed: SEED, numRuns: FAULTS * 20, unbiased: true },
  );
  const struck: Record<string, number> = {};
  const totals = {
    faults: 0,
    flows: 0,
    lostOutput: 0,
    commands: 0,
    answers: 0,
    merges: 0,
    resumes: 0,
    requests: 0,
    repeatedRequests: 0,
  };

  for (let round = 0; totals.faults < FAULTS; round++) {
    const flows = randomFlows(SEED * 1000 + round, FLOWS_AT_ONCE);
    world.model.requests.length = 0;
    const calm = await Promise.all(flows.map((flow, index) => play(`calm-${round}-${index}`, flow)));
    const needed = world.model.requests.splice(0).length;

    let playing = true;
    const faults = faultsIn(world, world.folder());
    // Half of them also continue as new every few steps.
    const disturbed = Promise.all(
      flows.map((flow, index) => play(`run-${round}-${index}`, flow, index % 2 ? 60 : undefined)),
    );
    void disturbed.catch(() => undefined).then(() => (playing = false));
    while (playing && totals.faults < FAULTS) {
      const { kind, afterMs, percent, run } = draws.pop()!;
      // A command that prints just then rightly fails, so most rounds go without it.
      if (kind === 'fillDisk' && round % 4 !== 3) continue;
      while (playing && !(home.server.isAlive() && home.server.markedAt('ready'))) await sleep(50);
      await sleep(afterMs);
      if (!playing || !(await faults[kind](percent / 100, `run-${round}-${run}`))) continue;
      totals.faults++;
      struck[kind] = (struck[kind] ?? 0) + 1;
    }

    const results = await disturbed;
    for (const [index, result] of results.entries()) {
      if (!result) {
        totals.lostOutput++;
        continue;
      }
      expect(result).toEqual({ ...calm[index], usage: expect.anything() });
      // A request that is broken off may be billed, so it is counted as well.
      expect(result.usage.costUsd).toBeGreaterThan(calm[index]!.usage.costUsd - 1e-9);
      totals.flows++;
      totals.commands += result.commands.length;
      totals.answers += result.answered.length;
      totals.merges += result.merged.length;
      totals.resumes += result.resumes;
    }
    if (!results.includes(undefined)) {
      expect(git('status', '--short')).toBe('');
      const counted = results.reduce((sum, result) => sum + result!.usage.outputTokens, 0);
      expect(counted).toBeLessThanOrEqual(world.model.requests.length * REPLY_TOKENS);
      totals.requests += needed;
      totals.repeatedRequests += world.model.requests.length - needed;
    }
    if (totals.lostOutput === 0) expect(git('branch', '--list', 'tenuto/*')).toBe('');
    process.stderr.write(`${JSON.stringify({ ...totals, struck })}\n`);
    await world.cleanUp();
  }
  const { failures, ...replayed } = await replayAll(world.folder());
  process.stderr.write(`${JSON.stringify(replayed)}\n`);
  expect(failures).toEqual([]);
});
