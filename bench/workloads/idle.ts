import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { timeOf, type Workload } from './workload';

const SETTLE_MS = 10_000;
const WATCH_SECONDS = 30;

/** In hundredths of a second. */
function cpuTime(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13);
  return Number(user) + Number(system);
}

export const idle: Workload = {
  name: 'idle',
  rounds: 1,
  together: true,
  async measure(contender, stage) {
    await timeOf(contender, { kind: 'sequence', commands: ['true'] }, stage);
    const pid = await contender.pid();
    await sleep(SETTLE_MS);
    const before = cpuTime(pid);
    await sleep(WATCH_SECONDS * 1000);
    const kilobytes = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    return {
      'An idle worker, MB': Number(kilobytes) / 1024,
      'An idle worker, % of a core': (cpuTime(pid) - before) / WATCH_SECONDS,
    };
  },
};
