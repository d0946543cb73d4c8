import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Figures, seconds, timeOf, until, type Workload } from './workload';

const CLI = join(__dirname, '..', '..', 'dist', 'cli', 'main.js');

export const oneStep: Workload = {
  name: 'one-step',
  rounds: 7,
  async measure(contender, stage): Promise<Figures> {
    const inProcess = {
      'A one-step run from a program, s': await timeOf(
        contender,
        { kind: 'sequence', commands: ['true'] },
        stage,
      ),
    };
    if (contender.name !== 'Tenuto') return inProcess;

    const cwd = stage.folder();
    writeFileSync(join(cwd, 'one.flow'), 'Bash:"true"');
    const env = { ...stage.env, TENUTO_HOME: mkdtempSync(join(stage.root, 'home-')) };
    const cli = (...args: string[]): Promise<unknown> =>
      promisify(execFile)(process.execPath, [CLI, ...args], { cwd, env });
    const cold = await seconds(() => cli('run', 'one.flow'));
    const warm = await seconds(() => cli('run', 'one.flow'));
    await cli('down');
    return {
      ...inProcess,
      '`tenuto run` of one step, warm, s': warm,
      '`tenuto run` of one step, with nothing running, s': cold,
      '`tenuto check` of one step, s': await seconds(() => cli('check', 'one.flow')),
    };
  },
};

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
