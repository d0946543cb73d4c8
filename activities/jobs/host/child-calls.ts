import { constants } from 'node:os';
import koffi from 'koffi';

// Some things a process can do only for itself, between its fork and its exec, where Node runs none of our code. So
// this is posix_spawn by hand: the child runs through a chain of glibc contexts, each of which makes one call. See
// makecontext(3).

const CLONE_VM_VFORK = 0x4100;
const WNOHANG = 1;

/** Where a `ucontext_t` has `uc_link`, `uc_stack.ss_sp` and `uc_stack.ss_size`, on x64 and arm64. */
const CONTEXT = { link: 8, stack: 16, stackSize: 32, bytes: 8 * 1024 };
const FRAME_BYTES = 64 * 1024;
const MAX_FRAMES = 24;
const MAX_ARGUMENTS = 5;

const libc = koffi.load('libc.so.6');
const dlsym = koffi.load('libdl.so.2').func('uintptr_t dlsym(void *, const char *)');
const getcontext = libc.func('int getcontext(uintptr_t)');
// It takes any number of arguments, but a call with a fixed number is much quicker to make.
const makecontext = libc.func('makecontext', 'void', Array<string>(3 + MAX_ARGUMENTS).fill('uintptr_t'));
const clone = libc.func('int clone(uintptr_t, uintptr_t, int, uintptr_t)');
const waitpid = libc.func('int waitpid(int, void *, int)');

/** Each frame is a context and its stack. The parent stands still until the child's exec, so one set serves all. */
const frames = Buffer.alloc(MAX_FRAMES * FRAME_BYTES);
const base = koffi.address(frames);
const contexts = Array.from({ length: MAX_FRAMES }, (_, index) => contextAt(index * FRAME_BYTES));
const addresses = new Map<string, number | bigint>();

export type Call = [name: string, ...args: (number | Buffer)[]];

/**
 * Has a new child make these calls of the C library, and returns its id once it has run a program or ended. One that
 * fails does not stop it, so the last must be `_exit`. It shares our memory, but not our descriptors.
 */
export function callInChild(calls: Call[]): number {
  for (const [index, [name, ...args]] of calls.entries()) {
    const words = Array<number | bigint>(MAX_ARGUMENTS).fill(0);
    for (const [place, arg] of args.entries())
      words[place] = typeof arg === 'number' ? arg : koffi.address(arg);
    makecontext(contexts[index], addressOf(name), MAX_ARGUMENTS, ...words);
  }
  const flags = CLONE_VM_VFORK | constants.signals.SIGCHLD;
  const pid = clone(addressOf('setcontext'), base + BigInt(frames.length), flags, base) as number;
  if (pid < 0) throw new Error(`could not start a process: error ${koffi.errno()}`);
  // The child has read these by their addresses, so they had to outlast it.
  calls.length = 0;
  return pid;
}

/** Node does not collect a child that it did not start. False while that is still running. */
export function collect(pid: number, { wait = false } = {}): boolean {
  return waitpid(pid, null, wait ? 0 : WNOHANG) !== 0;
}

export function cString(text: string): Buffer {
  return Buffer.from(`${text}\0`);
}

/** A list of pointers that ends in null, followed by the strings that they point to. */
export function cStrings(texts: string[]): Buffer {
  const strings = texts.map(cString);
  let offset = (texts.length + 1) * 8;
  const list = Buffer.alloc(strings.reduce((bytes, { length }) => bytes + length, offset));
  const base = koffi.address(list);
  for (const [index, string] of strings.entries()) {
    list.writeBigUInt64LE(base + BigInt(offset), index * 8);
    offset += string.copy(list, offset);
  }
  return list;
}

/** When its call returns, the child goes on with the next frame. */
function contextAt(offset: number): bigint {
  const context = base + BigInt(offset);
  getcontext(context);
  frames.writeBigUInt64LE(context + BigInt(FRAME_BYTES), offset + CONTEXT.link);
  frames.writeBigUInt64LE(context + BigInt(CONTEXT.bytes), offset + CONTEXT.stack);
  frames.writeBigUInt64LE(BigInt(FRAME_BYTES - CONTEXT.bytes), offset + CONTEXT.stackSize);
  return context;
}

function addressOf(name: string): number | bigint {
  const address = addresses.get(name) ?? (dlsym(null, name) as number | bigint);
  addresses.set(name, address);
  return address;
}
