import { closeSync, openSync, readlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import {
  checked,
  connectedSockets,
  messageWith,
  receiveDescriptor,
  sendDescriptor,
} from '../../../storage/descriptors';
import { libcFunction } from '../../../storage/libc';
import { callInChild, collect, cString } from './child-calls';

const NS_GET_USERNS = 0xb701;
const AF_INET = 2;
const SOCK_STREAM = 1;
const BACKLOG = 4096;

const ioctl = libcFunction('int ioctl(int, unsigned long)');
const bind = libcFunction('int bind(int, void *, int)');
const listen = libcFunction('int listen(int, int)');

/**
 * The host's part in the quick start of a sandbox (`sandbox/quick-start.ts`). It returns two sockets for the job. On the
 * gate, the job says which process is its sandbox, and is told when the port is open there. It can take the listener from
 * the second socket at any later time, with no host. If anything goes wrong, the gate just closes.
 */
export function openPortWhenAsked(port: number): [gate: number, listener: number] {
  const [[gate, theirGate], [shelf, theirShelf]] = [connectedSockets(), connectedSockets()];
  const line = new Socket({ fd: gate }).on('error', () => undefined).on('close', () => closeSync(shelf));
  createInterface({ input: line })
    .on('error', () => undefined)
    .once('line', (status) => {
      try {
        const { 'child-pid': pid } = JSON.parse(status) as { 'child-pid': number };
        withDescriptor(socketIn(`/proc/${pid}/ns/net`), (fd) => {
          listenOn(fd, port);
          sendDescriptor(shelf, fd);
        });
        line.end('\n');
      } catch (error) {
        console.error(`A sandbox starts the slow way: ${(error as Error).message}`);
        line.end();
      }
    });
  return [theirGate, theirShelf];
}

function listenOn(fd: number, port: number): void {
  // It is for any address, since the sandbox has only its loopback interface, and that may not be up yet.
  const address = Buffer.alloc(16);
  address.writeUInt16LE(AF_INET, 0);
  address.writeUInt16BE(port, 2);
  checked(`open port ${port}`, bind(fd, address, address.length));
  checked(`listen on port ${port}`, listen(fd, BACKLOG));
}

/** A socket belongs to the network in which it was made. Only a process with one thread can enter another's. */
function socketIn(namespace: string): number {
  const [wanted, own] = [readlinkSync(namespace), readlinkSync('/proc/self/ns/net')];
  const entered = Buffer.alloc(128);
  const [ours, theirs] = connectedSockets();
  try {
    withDescriptor(openSync(namespace, 'r'), (network) =>
      withDescriptor(checked('find the owner of a network', ioctl(network, NS_GET_USERNS)), (owner) => {
        const child = callInChild([
          // This one fails, and is not needed, if we are the owner already.
          ['setns', owner, 0],
          ['setns', network, 0],
          ['readlink', cString('/proc/self/ns/net'), entered, entered.length],
          ['close', 0],
          ['socket', AF_INET, SOCK_STREAM, 0],
          ['sendmsg', theirs, messageWith(0), 0],
          ['_exit', 0],
        ]);
        collect(child, { wait: true });
      }),
    );
    if (wanted === own || !entered.toString().startsWith(wanted))
      throw new Error('could not enter its network');
    return receiveDescriptor(ours);
  } finally {
    closeSync(ours);
    closeSync(theirs);
  }
}

function withDescriptor(fd: number, work: (fd: number) => void): void {
  try {
    work(fd);
  } finally {
    closeSync(fd);
  }
}
