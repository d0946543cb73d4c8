import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { libcFunction } from '../../../storage/libc';

const SOL_SOCKET = 1;
const SO_PEERCRED = 17;

const getsockopt = libcFunction('int getsockopt(int, int, int, void *, void *)');

/**
 * On Linux, whether the other end is outside any sandbox. A sandbox hides its own home, but it may see the socket of
 * another home's host, which would run anything for it.
 */
export function isInOurNamespace(socket: Socket): boolean {
  const { fd } = (socket as Socket & { _handle: { fd: number } })._handle;
  // A process id, a user and a group.
  const credentials = new Int32Array(3);
  if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, credentials, Int32Array.of(credentials.byteLength)) !== 0)
    return false;
  try {
    return depthOf(`${credentials[0]}`) === depthOf('self');
  } catch {
    // It has gone, or it is in a namespace that ours cannot see.
    return false;
  }
}

/** A process has an id in each namespace that it is in. Its link to its namespace may not be ours to read. */
function depthOf(pid: string): number | undefined {
  return /^NSpid:(.*)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1]?.split('\t').length;
}
