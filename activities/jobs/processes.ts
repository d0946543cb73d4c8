import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { signal } from '../../storage/signal';

/** Holds a job's spool name. Every process that the job starts inherits it, also one that detaches. */
export const JOB_VARIABLE = 'TENUTO_JOB';

const GRACE_MS = 2000;
const GIVE_UP_MS = 10_000;

interface Process {
  pid: number;
  parent: number;
  group: number;
  job?: string;
}

/** Ends every process of every job in this spool: politely, and then not. */
export async function endProcesses(spool: string): Promise<void> {
  const started = Date.now();
  const asked = new Set<number>();
  for (let elapsed = 0; elapsed < GIVE_UP_MS; elapsed = Date.now() - started) {
    const targets = treeOf(spool, asked);
    if (targets.size === 0) return;
    for (const pid of targets) {
      if (elapsed > GRACE_MS) signal(pid, 'SIGKILL');
      else if (!asked.has(pid)) signal(pid, 'SIGTERM');
      asked.add(pid);
    }
    await sleep(25);
  }
}

/** A process that cleared its environment is still found through its parent or its group. */
function treeOf(spool: string, known: Set<number>): Set<number> {
  const all = process.platform === 'linux' ? fromProc() : fromPs();
  const pids = new Set<number>();
  const groups = new Set<number>();
  for (let size = -1; size < pids.size;) {
    size = pids.size;
    for (const { pid, parent, group, job } of all) {
      const belongs =
        known.has(pid) || `${job}/`.startsWith(`${spool}/`) || pids.has(parent) || groups.has(group);
      if (!belongs || pid === process.pid) continue;
      pids.add(pid);
      groups.add(group);
    }
  }
  return pids;
}

function fromProc(): Process[] {
  const read = (pid: string, file: string): string => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'latin1');
    } catch {
      // It has just ended, or it is another user's.
      return '';
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const stat = read(pid, 'stat');
      const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (!parent || state === 'Z') return [];
      const job = jobIn(read(pid, 'environ').split('\0'));
      return [{ pid: Number(pid), parent: Number(parent), group: Number(group), job }];
    });
}

function fromPs(): Process[] {
  const table = execFileSync('/bin/ps', ['-AEww', '-o', 'pid=,ppid=,pgid=,state=,command='], {
    maxBuffer: Infinity,
  });
  return table
    .toString()
    .split('\n')
    .flatMap((line) => {
      const [pid, parent, group, state, ...words] = line.trim().split(/\s+/);
      if (!state || state.startsWith('Z')) return [];
      return [{ pid: Number(pid), parent: Number(parent), group: Number(group), job: jobIn(words) }];
    });
}

function jobIn(assignments: string[]): string | undefined {
  return assignments.findLast((one) => one.startsWith(`${JOB_VARIABLE}=`))?.slice(JOB_VARIABLE.length + 1);
}
