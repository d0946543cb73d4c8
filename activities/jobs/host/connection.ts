import { once } from 'node:events';
import { mkdirSync, statSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Daemon } from '../../../storage/daemon';
import { digest } from '../../../storage/digest';
import { requireSpace, spaceWaiter } from '../../../storage/disk-space';
import { JOB_HOSTS } from '../../../storage/home';
import { DIST } from '../../../storage/package';
import { messagesFrom, type Reply, type Request, send, SOCKET } from './messages';

const HOST_MAIN = join(DIST, 'activities', 'jobs', 'host', 'main.js');
/** After an upgrade, new workers have a new host, and the old one leaves when it is idle. */
const BUILD = digest(`${HOST_MAIN} ${statSync(HOST_MAIN).mtimeMs}`, 8);
/** A host's heap holds next to nothing, and its threads would only idle. */
const SMALL = ['--max-semi-space-size=1', '--v8-pool-size=1'];
const MAX_PATH_BYTES = 100;
const MAX_STARTS = 5;
const POLL_MS = 10;
const SPARE_MS = 5000;

/** For each home, connections whose last job has ended. */
const spare = new Map<string, Set<HostConnection>>();

/** A conversation with a home's job host, about one job at a time. */
export class HostConnection {
  private readonly replies: AsyncGenerator<Reply, undefined>;
  /** The host holds a job's locks for it, which only hanging up would free. */
  private hasClaim = false;
  private expiry?: NodeJS.Timeout;

  private constructor(
    private readonly socket: Socket,
    private readonly kept: Set<HostConnection>,
  ) {
    this.replies = messagesFrom(socket.on('error', () => undefined).on('close', () => kept.delete(this)));
  }

  /** Starts the host if it is not running. A connection that is not `fresh` may be to a host that has just died. */
  static async during<T>(
    home: string,
    signal: AbortSignal,
    work: (host: HostConnection) => Promise<T>,
    { fresh = false } = {},
  ): Promise<T> {
    const kept = spare.get(home) ?? new Set();
    spare.set(home, kept);
    const [
      host = new HostConnection(await connectToHost(new Daemon(join(home, JOB_HOSTS, BUILD)), signal), kept),
    ] = fresh ? [] : kept;
    kept.delete(host);
    clearTimeout(host.expiry);
    host.socket.ref();
    const hangUp = (): unknown => host.socket.destroy();
    signal.addEventListener('abort', hangUp);
    try {
      signal.throwIfAborted();
      return await work(host);
    } finally {
      signal.removeEventListener('abort', hangUp);
      if (host.hasClaim || host.socket.destroyed) hangUp();
      else host.keep();
    }
  }

  /** Nothing if the connection ended first. The request may then have been carried out or not. */
  async ask(request: Request): Promise<Reply | undefined> {
    if (this.socket.destroyed) return undefined;
    send(this.socket, request);
    const { value: reply } = await this.replies.next();
    if (!reply) this.socket.destroy();
    this.hasClaim = request.type === 'claim' && reply?.done === true;
    if (reply?.error) throw Object.assign(new Error(), reply.error);
    return reply;
  }

  private keep(): void {
    this.kept.add(this);
    this.expiry = setTimeout(() => this.socket.destroy(), SPARE_MS).unref();
    this.socket.unref();
  }
}

/** The start that is under way for each host. A wide fan-out would otherwise queue for its lock. */
const starts = new Map<string, Promise<unknown>>();

async function connectToHost(daemon: Daemon<object>, signal: AbortSignal): Promise<Socket> {
  for (let started = 0; ; await sleep(POLL_MS, undefined, { signal })) {
    const socket = connectIn(daemon.folder);
    try {
      await once(socket, 'connect');
      return socket;
    } catch (error) {
      if (
        !['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EAGAIN'].includes(
          (error as NodeJS.ErrnoException).code ?? '',
        )
      )
        throw error;
    }
    if (daemon.isAlive()) continue;
    if (started++ === MAX_STARTS) {
      requireSpace(daemon.folder);
      throw new Error(`the job host did not start. From ${daemon.file('log')}:\n${daemon.log().trim()}`);
    }
    const starting =
      starts.get(daemon.folder) ??
      spaceWaiter.exit(() => start(daemon)).finally(() => starts.delete(daemon.folder));
    starts.set(daemon.folder, starting);
    await starting;
  }
}

/** It gets no variables, since it serves every project. Each job brings its own. */
function start(daemon: Daemon<object>): Promise<unknown> {
  return daemon.exclusively(async () => {
    if (!daemon.isAlive()) await daemon.start([process.execPath, ...SMALL, HOST_MAIN], {}, {});
  });
}

function connectIn(folder: string): Socket {
  // Whoever can reach the socket can run commands.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const path = join(folder, SOCKET);
  if (Buffer.byteLength(path) <= MAX_PATH_BYTES) return connect(path);
  // Node makes the system call before `connect` returns.
  const before = process.cwd();
  process.chdir(folder);
  try {
    return connect(SOCKET);
  } finally {
    process.chdir(before);
  }
}
