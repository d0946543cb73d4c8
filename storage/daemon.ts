import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJson, readText, writeDurably } from './files';
import { Lock } from './lock';
import { signal } from './signal';

const POLL_MS = 25;
const STOP_GRACE_MS = 10_000;

/** Holds a daemon's own process id. It serves every run, so it does not belong to a step that happened to start it. */
export const DAEMON_VARIABLE = 'TENUTO_DAEMON';

/** While a daemon has this mark, its end was not meant. Taking a mark away needs no room on the disk. */
export const KEEP_ALIVE = 'keep-alive';

const INTRODUCE_AND_RUN = `echo $$ > pid && export ${DAEMON_VARIABLE}=$$ && exec "$@"`;

/** The folder of a background process that there is at most one of: the server, a worker or a job host. */
export class Daemon<State> {
  constructor(readonly folder: string) {}

  file(name: string): string {
    return join(this.folder, name);
  }

  isAlive(): boolean {
    return Lock.isHeld(this.file('lock'));
  }

  pid(): number | undefined {
    return (this.isAlive() && Number(readText(this.file('pid')))) || undefined;
  }

  /** What it was last started with. */
  state(): State | undefined {
    return readJson(this.file('state.json'));
  }

  saveState(state: State): Promise<void> {
    return writeDurably(this.file('state.json'), JSON.stringify(state));
  }

  log(): string {
    return readText(this.file('log')) ?? '';
  }

  mark(name: string): void {
    writeFileSync(this.file(name), '');
  }

  unmark(name: string): void {
    rmSync(this.file(name), { force: true });
  }

  markedAt(name: string): number | undefined {
    return statSync(this.file(name), { throwIfNoEntry: false })?.mtimeMs;
  }

  /** Also returns if it dies first. */
  async untilReady(): Promise<void> {
    while (this.isAlive() && !this.markedAt('ready')) await sleep(POLL_MS);
  }

  /** Commands that start at the same moment go one at a time, and the later ones find it running. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return Lock.during(this.file('start.lock'), work);
  }

  /** The process inherits the lock, and writes its own id, so both are right whenever the starter dies. */
  async start(
    argv: string[],
    env: NodeJS.ProcessEnv,
    state: State,
    foreground = false,
    /** They become its descriptors 4 and up. */
    inherited: number[] = [],
  ): Promise<ChildProcess> {
    return Lock.during(this.file('lock'), async (lock) => {
      for (const name of ['pid', 'ready']) this.unmark(name);
      if (existsSync(this.file('log'))) renameSync(this.file('log'), this.file('log.previous'));
      await this.saveState(state);
      const log = openSync(this.file('log'), 'a');
      const output = foreground ? 'inherit' : log;
      const child = spawn('/bin/sh', ['-c', INTRODUCE_AND_RUN, 'sh', ...argv], {
        cwd: this.folder,
        env,
        detached: !foreground,
        stdio: ['ignore', output, output, lock.fd, ...inherited],
      });
      closeSync(log);
      await once(child, 'spawn');
      if (!foreground) child.unref();
      return child;
    });
  }

  /** Returns whether it was running. SIGTERM would have a worker take its time. */
  async stop(): Promise<boolean> {
    this.unmark(KEEP_ALIVE);
    const deadline = Date.now() + STOP_GRACE_MS;
    let asked = false;
    while (this.isAlive()) {
      const pid = this.pid();
      if (pid && (!asked || Date.now() > deadline)) {
        signal(pid, asked ? 'SIGKILL' : 'SIGINT');
        asked = true;
      }
      await sleep(POLL_MS);
    }
    return asked;
  }
}
