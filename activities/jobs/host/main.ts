// The job host. It starts jobs, so that the worker, which is large, never forks for one. It holds nothing that a
// job or its result depends on, so it may be ended or killed at any time. It runs in its daemon's folder.
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Lock } from '../../../storage/lock';
import { writeInput } from './input';
import { messagesFrom, type Reply, type Request, send, SOCKET } from './messages';
import { isInOurNamespace } from './peer';
import { reserveLowDescriptors } from './subreaper';
import { Supervisors } from './supervisors';

const TICK_MS = 250;
const IDLE_EXIT_MS = 60_000;

async function serve(socket: Socket, supervisors: Supervisors): Promise<void> {
  const locks: Lock[] = [];
  const release = (): void => locks.splice(0).forEach((lock) => lock.release());

  async function answer(request: Request): Promise<Reply> {
    if (request.type === 'write') return { done: await writeInput(request.spool, request.text) };
    if (request.type === 'claim') {
      for (const name of ['job.lock', 'copy.lock']) {
        const lock = Lock.try(join(request.spool, name));
        if (!lock) return { done: false };
        locks.push(lock);
      }
      return { done: !existsSync(join(request.spool, 'started')) };
    }
    const [job, copy] = locks;
    if (!job || !copy) throw new Error('a job must be claimed first');
    const ended = supervisors.run(request, [job.fd, copy.fd]);
    release();
    return { done: true, complaint: await ended };
  }

  socket.on('error', () => undefined);
  for await (const request of messagesFrom<Request>(socket)) {
    const reply = await answer(request).catch(({ message, errno }: NodeJS.ErrnoException) => ({
      done: false,
      error: { message, errno },
    }));
    if (!reply.done) release();
    send(socket, reply);
  }
  release();
  socket.destroy();
}

async function main(): Promise<void> {
  const folder = process.cwd();
  const isLinux = process.platform === 'linux';
  const supervisors = new Supervisors();
  if (isLinux) reserveLowDescriptors();
  let clients = 0;
  let lastBusy = Date.now();
  const server = createServer((socket) => {
    if (isLinux && !isInOurNamespace(socket)) return void socket.destroy();
    clients++;
    lastBusy = Date.now();
    void serve(socket, supervisors).finally(() => clients--);
  });
  rmSync(SOCKET, { force: true });
  // The path is relative, since a socket's may have only about a hundred bytes.
  await once(server.listen({ path: SOCKET, backlog: 4096 }), 'listening');

  while (existsSync(join(folder, SOCKET)) && Date.now() - lastBusy < IDLE_EXIT_MS) {
    await sleep(TICK_MS);
    supervisors.dismissEnded();
    if (clients > 0 || !supervisors.isIdle) lastBusy = Date.now();
  }
  process.exit(0);
}

void main();
