import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findProgram } from '../storage/find-program';
import { libcFunction } from '../storage/libc';
import type { Variables } from '../project/variables';

/** For root, for any user, and for Ubuntu, where AppArmor may leave namespaces to bubblewrap alone. */
const WAYS = [
  ['unshare', '--net'],
  ['unshare', '--map-root-user', '--net'],
  ['bwrap', '--unshare-net', '--dev-bind', '/', '/'],
];

/** The mark of a guard that was given a network of its own, and could not use it. */
export const NO_LOOPBACK = 'no-loopback';

const AF_INET = 2;
const SOCK_DGRAM = 2;
const SIOCGIFFLAGS = 0x8913;
const SIOCSIFFLAGS = 0x8914;
const IFF_UP = 1;
/** The size of a `struct ifreq`, and where it has the flags. */
const INTERFACE = { bytes: 40, flags: 16 };

/** What to put before a command to give it a network of its own, if this system allows that. */
export async function findIsolation(variables: Variables): Promise<string[] | undefined> {
  for (const [name = '', ...args] of process.platform === 'linux' ? WAYS : []) {
    const program = findProgram(name, variables);
    if (program && (await succeeds(program, [...args, '/bin/sh', '-c', ':']))) return [program, ...args];
  }
  return undefined;
}

/** A new network has its loopback interface down. Returns whether it is up now. */
export function raiseLoopback(): boolean {
  const ioctl = libcFunction('int ioctl(int, unsigned long, void *)');
  const socket = libcFunction('int socket(int, int, int)')(AF_INET, SOCK_DGRAM, 0) as number;
  const request = Buffer.alloc(INTERFACE.bytes);
  request.write('lo');
  ioctl(socket, SIOCGIFFLAGS, request);
  const flags = request.readUInt16LE(INTERFACE.flags);
  request.writeUInt16LE(flags | IFF_UP, INTERFACE.flags);
  const isUp = (flags & IFF_UP) !== 0 || ioctl(socket, SIOCSIFFLAGS, request) === 0;
  libcFunction('int close(int)')(socket);
  return isUp;
}

function succeeds(program: string, args: string[]): Promise<boolean> {
  return promisify(execFile)(program, args, { env: {} }).then(
    () => true,
    () => false,
  );
}
