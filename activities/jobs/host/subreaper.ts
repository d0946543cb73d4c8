import { closeSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { connectedSockets, fileInMemory, pipe } from '../../../storage/descriptors';
import { FD } from '../supervisor';
import { type Call, callInChild, cString, cStrings } from './child-calls';
import type { Launch, Supervisor } from './messages';
import { openPortWhenAsked } from './sandbox-port';

const PR_SET_CHILD_SUBREAPER = 36;
const NOT_RUN = 127;

/**
 * Starts a supervisor on Linux, as a subreaper in a session of its own. A subreaper adopts the orphans among its
 * descendants, so none can get out of its sight.
 */
export function startSubreaper(
  { argv, cwd, env, sandbox }: Launch,
  [jobLock, copyLock]: [number, number],
): Supervisor {
  const [ours, theirs] = connectedSockets();
  const fds = new Map<number, number>([[FD.line, theirs]]);
  const give = (places: number[], given: number[]): void =>
    given.forEach((fd, index) => fds.set(places[index] ?? 0, fd));
  try {
    give([0], [openSync('/dev/null', 'r+')]);
    give([FD.stdoutEnd, FD.stdout], pipe());
    give([FD.stderrEnd, FD.stderr], pipe());
    if (sandbox) {
      give([FD.options], [fileInMemory(sandbox.options)]);
      give([FD.gate, FD.listener], openPortWhenAsked(sandbox.port));
    }
    const places = new Map([
      ...fds,
      [1, fds.get(0) ?? 0],
      [2, theirs],
      [FD.jobLock, jobLock],
      [FD.copyLock, copyLock],
    ]);
    const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    return { pid: spawn(argv, assignments, cwd, places), line: new Socket({ fd: ours }) };
  } catch (error) {
    closeSync(ours);
    throw error;
  } finally {
    for (const fd of fds.values()) closeSync(fd);
  }
}

/**
 * `places` has, for each descriptor that the program is to have, the one of ours that it is a copy of.
 * Ours are all higher, since `reserveLowDescriptors` has seen to that.
 */
function spawn(argv: string[], env: string[], cwd: string, places: Map<number, number>): number {
  const [program = ''] = argv;
  const { SIGPIPE, SIGXFSZ } = constants.signals;
  // The child cannot stop at a call that fails, so the folder is entered here.
  try {
    process.chdir(cwd);
    return callInChild([
      ['setsid'],
      ['prctl', PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0],
      // Node ignores these two, and that would be inherited.
      ['signal', SIGPIPE, 0],
      ['signal', SIGXFSZ, 0],
      ...[...places].map(([place, fd]): Call => ['dup2', fd, place]),
      ['execve', cString(program), cStrings(argv), cStrings(env)],
      ['perror', cString(program)],
      ['_exit', NOT_RUN],
    ]);
  } finally {
    process.chdir('/');
  }
}

/** So that giving a child one descriptor never overwrites another that it is to get. */
export function reserveLowDescriptors(): void {
  const highest = Math.max(...Object.values(FD));
  while (openSync('/dev/null', 'r') < highest);
}
