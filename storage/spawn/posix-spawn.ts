import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getSystemErrorName } from 'node:util';
import koffi from 'koffi';
import { pipe } from '../descriptors';
import type { Child, Launch } from './child';

const POSIX_SPAWN_SETSIGDEF = 4;
const WNOHANG = 1;
/** More than any of the C library's opaque structures needs. */
const OPAQUE_BYTES = 1024;

const libc = koffi.load('libc.so.6');
const spawn = libc.func(
  'int posix_spawn(void *, const char *, void *, void *, const char **, const char **)',
);
const initActions = libc.func('int posix_spawn_file_actions_init(void *)');
const addDup2 = libc.func('int posix_spawn_file_actions_adddup2(void *, int, int)');
const destroyActions = libc.func('int posix_spawn_file_actions_destroy(void *)');
const waitpid = libc.func('int waitpid(int, void *, int)');

/** Before 2.29, glibc cannot give the child a folder of its own. */
export const CAN_SPAWN =
  Number(String(libc.func('const char *gnu_get_libc_version()')()).split('.')[1]) >= 29;
const addChdir = CAN_SPAWN
  ? libc.func('int posix_spawn_file_actions_addchdir_np(void *, const char *)')
  : undefined;

// Node ignores some signals, and that would be inherited.
const attributes = Buffer.alloc(OPAQUE_BYTES);
libc.func('int posix_spawnattr_init(void *)')(attributes);
libc.func('int posix_spawnattr_setsigdefault(void *, void *)')(attributes, Buffer.alloc(OPAQUE_BYTES, 0xff));
libc.func('int posix_spawnattr_setflags(void *, short)')(attributes, POSIX_SPAWN_SETSIGDEF);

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
  addChdir?.(actions, cwd);
  const errno = spawn(
    id,
    program,
    actions,
    attributes,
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
