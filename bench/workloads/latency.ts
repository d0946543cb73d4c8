import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Stage } from '../stage';
import { type Figures, seconds, timeOf, until, type Workload } from './workload';

const CLI = join(__dirname, '..', '..', 'dist', 'cli', 'main.js');
const WARM = 'A one-step run from the command line, warm, s';

export const oneStep: Workload = {
  name: 'one-step',
  rounds: 7,
  async measure(contender, stage) {
    const { name, commandLine } = contender;
    const inProcess = await timeOf(contender, { kind: 'sequence', commands: ['true'] }, stage);
    return {
      'A one-step run from a program, s': inProcess,
      ...(commandLine && { [WARM]: await timeOfNode(commandLine, stage.folder(), stage.env) }),
      ...(name === 'Tenuto' && (await timesOfCli(stage))),
    };
  },
};

async function timesOfCli(stage: Stage): Promise<Figures> {
  const cwd = stage.folder();
  writeFileSync(join(cwd, 'one.flow'), 'Bash:"true"');
  const env = { ...stage.env, TENUTO_HOME: mkdtempSync(join(stage.root, 'home-')) };
  const cli = (...args: string[]): Promise<number> => timeOfNode([CLI, ...args], cwd, env);
  const cold = await cli('run', 'one.flow');
  const warm = await cli('run', 'one.flow');
  await cli('down');
  return {
    [WARM]: warm,
    'The same with nothing running, s': cold,
    '`tenuto check` of one step, s': await cli('check', 'one.flow'),
  };
}

function timeOfNode(args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<number> {
  return seconds(() => promisify(execFile)(process.execPath, args, { cwd, env }));
}

export const approval: Workload = {
  name: 'approval',
  rounds: 7,
  async measure(contender, stage) {
    const folder = stage.folder();
    const run = await contender.start({ kind: 'approval', command: ': > started' }, folder);
    await run.untilAsked();
    const [time] = await Promise.all([
      seconds(() => until(() => existsSync(join(folder, 'started')))),
      run.approve(),
    ]);
    await run.ended();
    return { "From an approval to the next step's start, s": time };
  },
};
