import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { listProcessLinks } from '../process-table';
import { ALONE, ENDED, FD } from '../supervisor';
import { collect } from './child-calls';
import type { Launch, Supervisor } from './messages';
import { startSubreaper } from './subreaper';

const IS_LINUX = process.platform === 'linux';

/** The host's children. Each has a line to it, and gets by without if the host dies. */
export class Supervisors {
  /** Those whose jobs have ended, and whether each had no children at the last look. */
  private readonly ended = new Map<Supervisor, boolean>();
  private readonly uncollected = new Set<number>();
  private lines = 0;

  get isIdle(): boolean {
    return this.lines === 0;
  }

  /** It starts before this returns, with the locks as its own. Resolves when its job has ended, with any complaint. */
  async run(launch: Launch, locks: [job: number, copy: number]): Promise<string> {
    const supervisor = IS_LINUX ? startSubreaper(launch, locks) : await asChildProcess(launch, locks);
    const { pid, line } = supervisor;
    this.lines++;
    return new Promise((resolve) => {
      let said = '';
      line.on('error', () => undefined);
      line.on('data', (text: Buffer) => {
        said += text.toString();
        if (!said.endsWith(ENDED)) return;
        if (IS_LINUX) this.ended.set(supervisor, false);
        else line.destroy();
        resolve('');
      });
      line.once('close', () => {
        this.lines--;
        this.ended.delete(supervisor);
        if (IS_LINUX) this.uncollected.add(pid);
        resolve(said.trim());
      });
    });
  }

  /** One look at the processes serves every job that has ended, which is far cheaper than a look by each. */
  dismissEnded(): void {
    for (const pid of this.uncollected) if (collect(pid)) this.uncollected.delete(pid);
    if (this.ended.size === 0) return;
    const parents = new Set(listProcessLinks().map(({ parent }) => parent));
    for (const [supervisor, wasAlone] of this.ended) {
      const isAlone = !parents.has(supervisor.pid);
      if (isAlone && !wasAlone) {
        this.ended.set(supervisor, true);
        continue;
      }
      this.ended.delete(supervisor);
      supervisor.line.end(isAlone ? ALONE : '');
    }
  }
}

async function asChildProcess(
  { argv: [program = '', ...args], cwd, env }: Launch,
  locks: number[],
): Promise<Supervisor> {
  const child = spawn(program, args, {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', ...locks, 'pipe'],
  });
  await once(child, 'spawn');
  return { pid: child.pid ?? 0, line: child.stdio.at(FD.line) as Socket };
}
