import { setTimeout as sleep } from 'node:timers/promises';
import type { Script } from '../../test/support/model-service';
import { timeOf, type Workload } from './workload';

const TURNS = 5;
const REPLY_SECONDS = 2;
/** How many agents work side by side at each point of debug-and-fix.flow. */
const DEBUG_AND_FIX = [1, 3, 1, 1, 1, 3, 1, 1];
const CROWD = 50;

export const READ = { name: 'read', input: { file_path: 'notes.txt' } };
const SHELL = { name: 'bash', input: { command: 'wc -l notes.txt' } };

/** Every turn but the last calls one of these tools, in rotation. */
function calling(...tools: { name: string; input: unknown }[]): Script {
  return async ({ turn, toolResults }) => {
    const failure = toolResults.find(({ isError }) => isError);
    if (failure) throw new Error(failure.content);
    await sleep(REPLY_SECONDS * 1000);
    return turn < TURNS ? { tools: tools.slice(turn % tools.length).slice(0, 1) } : 'Done.';
  };
}

export const debugAndFix: Workload = {
  name: 'debug-and-fix',
  rounds: 1,
  async measure(contender, stage) {
    stage.model.script = calling(READ, SHELL);
    stage.model.requests.length = 0;
    const time = await timeOf(contender, { kind: 'agents', stages: DEBUG_AND_FIX }, stage);
    const criticalPath = DEBUG_AND_FIX.length * TURNS * REPLY_SECONDS;
    const turns = TURNS * DEBUG_AND_FIX.reduce((sum, agents) => sum + agents);
    return {
      'The shape of debug-and-fix: over its critical path, %': 100 * (time / criticalPath - 1),
      'Its model requests beyond the turns of its agents': stage.model.requests.length - turns,
    };
  },
};

export const crowd: Workload = {
  name: 'crowd',
  rounds: 3,
  async measure(contender, stage) {
    async function slowdown(script: Script): Promise<number> {
      stage.model.script = script;
      const alone = await timeOf(contender, { kind: 'agents', stages: [1] }, stage);
      return 100 * ((await timeOf(contender, { kind: 'agents', stages: [CROWD] }, stage)) / alone - 1);
    }
    return {
      '50 agents at once that read files: over one alone, %': await slowdown(calling(READ)),
      '50 agents at once that run commands: over one alone, %': await slowdown(calling(SHELL)),
    };
  },
};
