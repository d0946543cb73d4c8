import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { DAEMON_VARIABLE } from '../../storage/daemon';
import { SUPERVISOR_NAME } from './supervisor';

/** Holds a job's spool name. Every process that the job starts inherits it, unless it takes steps not to. */
export const JOB_VARIABLE = 'TENUTO_JOB';

const NAMED = new RegExp(`[\\0 ]${SUPERVISOR_NAME}:([\\w/-]+)(?::(\\d+))?(?:[\\0 ]|$)`);
/** The supervisors of Tenuto 0.1.0 were given their spool's path. */
const NAMED_BY_PATH = new RegExp(` ${SUPERVISOR_NAME} /.*?/spools/([\\w/-]+) \\d`);
/** The start of a supervisor's command line, so that a search for its name is not taken for it. */
const SUPERVISING = /^.*?(bash[\0 ](-p[\0 ])?-c[\0 ](\n|\\012|\?| )|time-out-main\.js[\0 ])/;

export interface Process {
  pid: number;
  parent: number;
  group: number;
  /** Only Linux tells. */
  session?: number;
  isAsleep: boolean;
  command: string;
  job?: string;
  /** A job's supervisor, or one of its subshells. */
  supervises: boolean;
  /** For a supervisor whose job has ended: the process group which that had. */
  endedGroup?: number;
  isDaemon: boolean;
}

type ProcessLink = Pick<Process, 'pid' | 'parent' | 'group' | 'session' | 'isAsleep'>;

export function listProcesses(): Process[] {
  if (process.platform !== 'linux')
    return parsePs(execFileSync('/bin/ps', ['-AEww', '-o', PS_COLUMNS], { maxBuffer: Infinity }).toString());
  return listProcessLinks().map((link) => {
    const variables = fromProc(link.pid, 'environ').split('\0');
    return describeProcess(
      link,
      valueIn(variables, JOB_VARIABLE) ? fromProc(link.pid, 'cmdline') : '',
      variables,
    );
  });
}

/** On Linux only. */
export function listProcessLinks(): ProcessLink[] {
  return readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .flatMap((pid) => {
      const stat = fromProc(pid, 'stat');
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      const [state, parent, group, session] = fields;
      // One whose first thread has ended looks dead while its others go on.
      if (!parent || (state === 'Z' && Number(fields[17]) <= 1)) return [];
      const isAsleep = state === 'S';
      return [{ pid, parent: Number(parent), group: Number(group), session: Number(session), isAsleep }];
    });
}

export const PS_COLUMNS = 'pid=,ppid=,pgid=,state=,command=';

/** macOS adds a process's variables to its command, but not those of its own programs, such as bash. */
export function parsePs(table: string): Process[] {
  return table.split('\n').flatMap((line) => {
    const [, pid, parent, group, state, command = ''] =
      /^ *(\d+) +(\d+) +(\d+) +(\S)\S* +(.*)/.exec(line) ?? [];
    if (!state || state === 'Z') return [];
    const isAsleep = 'SI'.includes(state);
    const link = { pid: Number(pid), parent: Number(parent), group: Number(group), isAsleep };
    return [describeProcess(link, command, command.split(' '))];
  });
}

function describeProcess(link: ProcessLink, command: string, variables: string[]): Process {
  const name = SUPERVISING.test(command) ? (NAMED.exec(command) ?? NAMED_BY_PATH.exec(command)) : null;
  return {
    ...link,
    command,
    job: name?.[1] ?? valueIn(variables, JOB_VARIABLE),
    supervises: name !== null,
    endedGroup: Number(name?.[2]) || undefined,
    isDaemon: valueIn(variables, DAEMON_VARIABLE) === String(link.pid),
  };
}

function valueIn(assignments: string[], name: string): string | undefined {
  return assignments.findLast((one) => one.startsWith(`${name}=`))?.slice(name.length + 1);
}

function fromProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    // It has just ended, or it is another user's.
    return '';
  }
}
