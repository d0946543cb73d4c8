import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Contender } from '../job';
import { READ } from './agents';
import { until, type Workload } from './workload';

const TURNS = 20;
const FATAL_TURN = 18;

async function crash(contender: Contender): Promise<void> {
  process.kill(await contender.pid(), 'SIGKILL');
  await sleep(200);
  await contender.recover();
}

export const crashInConversation: Workload = {
  name: 'crash-in-conversation',
  rounds: 1,
  async measure(contender, stage) {
    const { model } = stage;
    model.requests.length = 0;
    model.script = async ({ turn }) => {
      await sleep(model.requests.length === FATAL_TURN ? 60_000 : 50, undefined, { ref: false });
      return turn < TURNS ? { tools: [READ] } : 'Done.';
    };
    const run = await contender.start({ kind: 'agents', stages: [1] }, stage.folder());
    await until(() => model.requests.length === FATAL_TURN);
    await crash(contender);
    await run.ended();
    return { 'A crash at turn 18 of 20: requests repeated': model.requests.length - TURNS };
  },
};

export const crashInCommand: Workload = {
  name: 'crash-in-command',
  rounds: 1,
  async measure(contender, stage) {
    const folder = stage.folder();
    const starts = join(folder, 'starts');
    const commands = ['printf x >> starts; until [ -e go ]; do sleep 0.1; done'];
    const run = await contender.start({ kind: 'sequence', commands }, folder);
    await until(() => existsSync(starts));
    await sleep(500);
    await crash(contender);
    writeFileSync(join(folder, 'go'), '');
    await run.ended();
    return { 'A crash in a long command: commands repeated': readFileSync(starts).length - 1 };
  },
};
