import { writeFileSync } from 'node:fs';
import koffi from 'koffi';
import { libcFunction } from './libc';

// What Linux can do with file descriptors, and Node cannot. None of these is inherited by a program that is started.

const O_CLOEXEC = 0x80000;
const AF_UNIX = 1;
const SOCK_STREAM = 1;
const SOL_SOCKET = 1;
const SCM_RIGHTS = 1;
const MFD_CLOEXEC = 1;
const MSG_DONTWAIT_NOSIGNAL = 0x4040;
const MSG_CMSG_CLOEXEC = 0x40000000;

/** Where the parts of a message lie in its buffer, on 64 bits: a `msghdr`, an `iovec`, a `cmsghdr` and one byte. */
const MESSAGE = { vector: 56, control: 72, fd: 88, byte: 96, bytes: 97 };

const pipe2 = libcFunction('int pipe2(void *, int)');
const socketpair = libcFunction('int socketpair(int, int, int, void *)');
const memfdCreate = libcFunction('int memfd_create(const char *, int)');
const lseek = libcFunction('long lseek(int, long, int)');
const sendmsg = libcFunction('long sendmsg(int, void *, int)');
const recvmsg = libcFunction('long recvmsg(int, void *, int)');

/** Passes on what a call of the C library returned, or throws if that says it failed. */
export function checked(what: string, result: unknown): number {
  if (Number(result) < 0) throw new Error(`could not ${what}: error ${koffi.errno()}`);
  return Number(result);
}

export function pipe(): [read: number, write: number] {
  const ends = new Int32Array(2);
  checked('make a pipe', pipe2(ends, O_CLOEXEC));
  return [...ends] as [number, number];
}

export function connectedSockets(): [number, number] {
  const ends = new Int32Array(2);
  checked('make a socket', socketpair(AF_UNIX, SOCK_STREAM | O_CLOEXEC, 0, ends));
  return [...ends] as [number, number];
}

/** To be read from its start. It is never on a disk. */
export function fileInMemory(content: string): number {
  const fd = checked('make a file in memory', memfdCreate('tenuto', MFD_CLOEXEC));
  writeFileSync(fd, content);
  lseek(fd, 0, 0);
  return fd;
}

/** What `sendmsg` takes in order to pass on a descriptor. */
export function messageWith(fd: number): Buffer {
  // A smaller buffer could lie in V8's heap, and move.
  const message = Buffer.alloc(MESSAGE.bytes);
  const address = (offset: number): bigint => koffi.address(message) + BigInt(offset);
  const header = [0n, 0n, address(MESSAGE.vector), 1n, address(MESSAGE.control), 24n, 0n];
  for (const [index, word] of [...header, address(MESSAGE.byte), 1n, 20n].entries())
    message.writeBigUInt64LE(word, index * 8);
  for (const [index, value] of [SOL_SOCKET, SCM_RIGHTS, fd].entries())
    message.writeInt32LE(value, MESSAGE.control + 8 + index * 4);
  return message;
}

/** The kernel keeps it open until it is received, or the other end is closed. */
export function sendDescriptor(socket: number, fd: number): void {
  checked('send a descriptor', sendmsg(socket, messageWith(fd), MSG_DONTWAIT_NOSIGNAL));
}

/** It must have been sent already. */
export function receiveDescriptor(socket: number): number {
  const message = messageWith(-1);
  checked('receive a descriptor', recvmsg(socket, message, MSG_DONTWAIT_NOSIGNAL | MSG_CMSG_CLOEXEC));
  const fd = message.readInt32LE(MESSAGE.fd);
  if (fd < 0) throw new Error('no descriptor was sent');
  return fd;
}
