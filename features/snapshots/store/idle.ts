import { existsSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { namesIn } from '../../../storage/files';
import { Lock } from '../../../storage/lock';
import type { Log, Work } from './log';

/** A file system's clock is not quite this process's. */
const CLOCK_SLACK_MS = 300;
/** Some file systems round a time down by this much. */
export const COARSEST_CLOCK_MS = 2000;
export const PULSE_MS = 1000;
/** How long after a pulse work counts as going on. A job that is cancelled has two seconds to end. */
export const ALIVE_MS = 4000;

/** Tells when the work in a folder stood still: it waited for a person, or had ended with no snapshot after it. */
export class Idleness {
  private readonly pulseFile: string;

  constructor(
    private readonly homePath: string,
    folderPath: string,
    private readonly log: Log,
  ) {
    this.pulseFile = join(folderPath, 'pulse');
  }

  /** Says that work is going on. After a reboot, the last of these tells when it stopped. */
  pulse(): void {
    try {
      // Emptying the file first would make the file system wait for the disk.
      writeFileSync(this.pulseFile, '.', { flag: existsSync(this.pulseFile) ? 'r+' : 'w' });
    } catch {
      // Without it, a file is at worst left alone.
    }
  }

  /** Infinite while it is going on. */
  endOf(work: Work): number {
    const logged = this.log.ends.get(work);
    if (logged !== undefined) return logged;
    // A job outlives its worker. A program's turn has several: `3-0`, `3-1`.
    const step = join(this.homePath, 'spools', work.spool);
    const jobs = namesIn(step)
      .filter((name) => name.split('-')[0] === basename(work.id))
      .map((name) => join(step, name));
    const pulse = Math.max(work.at, timeOf(this.pulseFile));
    if (jobs.some((job) => Lock.isHeld(join(job, 'job.lock')))) return Infinity;
    if (Date.now() - pulse < ALIVE_MS) return Infinity;
    return Math.max(pulse, ...jobs.map((job) => timeOf(join(job, 'exit'))));
  }

  /** A test for the times in the current period. */
  test(): (time: number) => boolean {
    const { current, waits } = this.log;
    const spans = current.works.map((work) => ({ ...work, end: this.endOf(work), waits: waits.get(work) }));
    return (time) =>
      spans.some(({ at }) => at <= time) &&
      spans.every(
        (span) =>
          time < span.at - COARSEST_CLOCK_MS ||
          time > span.end + CLOCK_SLACK_MS ||
          span.waits?.some(({ at, until = Infinity, isUnsure }) => !isUnsure && time > at && time < until),
      );
  }
}

function timeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
