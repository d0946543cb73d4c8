import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getSystemErrorName } from 'node:util';
import { pipe } from '../descriptors';
import { libcFunction } from '../libc';
import type { Child, Launch } from './child';

const POSIX_SPAWN_SETSIGDEF = 4;
const WNOHANG = 1;
/** More than any of the C library's opaque structures needs. */
const OPAQUE_BYTES = 1024;

const spawn = libcFunction(
  'int posix_spawn(void *, const char *, void *, void *, const char **, const char **)',
);
const initActions = libcFunction('int posix_spawn_file_actions_init(void *)');
const addDup2 = libcFunction('int posix_spawn_file_actions_adddup2(void *, int, int)');
const destroyActions = libcFunction('int posix_spawn_file_actions_destroy(void *)');
const waitpid = libcFunction('int waitpid(int, void *, int)');
const addChdir = libcFunction('int posix_spawn_file_actions_addchdir_np(void *, const char *)');
const initAttributes = libcFunction('int posix_spawnattr_init(void *)');
const setDefaultSignals = libcFunction('int posix_spawnattr_setsigdefault(void *, void *)');
const setFlags = libcFunction('int posix_spawnattr_setflags(void *, short)');
const libcVersion = libcFunction('const char *gnu_get_libc_version()');

/** Before 2.29, glibc cannot give the child a folder of its own. */
export function canPosixSpawn(): boolean {
  return process.platform === 'linux' && Number(String(libcVersion()).split('.')[1]) >= 29;
}

/** On Linux, Node's `spawn` copies the whole process's page tables, and then faults on each page. This copies nothing. */
export function posixSpawn(program: string, { args, cwd, env, fds = [] }: Launch): Child {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  if ([cwd, ...args, ...assignments].some((text) => text.includes('\0')))
    throw new Error('an argument or a variable cannot hold a NUL character');

  const [[theirStdin, stdin], [stdout, theirStdout], [stderr, theirStderr]] = [pipe(), pipe(), pipe()];
  const theirs = [theirStdin, theirStdout, theirStderr];
  const [actions, id] = [Buffer.alloc(OPAQUE_BYTES), Buffer.alloc(4)];
  initActions(actions);
  for (const [place, fd] of [...theirs, ...fds].entries()) addDup2(actions, fd, place);
  addChdir(actions, cwd);
  const errno = spawn(
    id,
    program,
    actions,
    withDefaultSignals(),
    [program, ...args, null],
    [...assignments, null],
  ) as number;
  destroyActions(actions);
  for (const fd of errno ? [...theirs, stdin, stdout, stderr] : theirs) closeSync(fd);
  if (errno) throw new Error(`spawn ${program} ${getSystemErrorName(-errno)}`);

  const pid = id.readInt32LE();
  return {
    stdin: new Socket({ fd: stdin, readable: false }),
    stdout: new Socket({ fd: stdout, writable: false }),
    stderr: new Socket({ fd: stderr, writable: false }),
    kill: () => process.kill(pid, 'SIGKILL'),
    async exitCode() {
      const status = Buffer.alloc(4, 0xff);
      while (waitpid(pid, status, WNOHANG) === 0) await sleep(1);
      const [signal, code = 0] = status;
      return signal === 0 ? code : null;
    },
  };
}

/** Node ignores some signals, and that would be inherited. */
function withDefaultSignals(): Buffer {
  const attributes = Buffer.alloc(OPAQUE_BYTES);
  initAttributes(attributes);
  setDefaultSignals(attributes, Buffer.alloc(OPAQUE_BYTES, 0xff));
  setFlags(attributes, POSIX_SPAWN_SETSIGDEF);
  return attributes;
}
