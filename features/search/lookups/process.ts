import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { DIST } from '../../../storage/package';
import type { Answers, Asker } from './answers';
import type { LookupInput, LookupName } from './definitions';

const MAIN = join(DIST, 'features', 'search', 'lookups', 'main.js');
const IDLE_MS = 120_000;
/** A process that has not given up this long after a timeout is stuck. */
const GRACE_MS = 60_000;

export interface Request<Name extends LookupName = LookupName> {
  id: number;
  name: Name;
  input: LookupInput<Name>;
  asker: Asker;
  timeoutMs: number;
}

export type Reply = { id: number } & ({ answer: unknown } | { error: string });

/**
 * Keeps the indexes open, apart from the worker: parsing would hold up its heartbeats, and a crash in SQLite or the
 * model would take every run with it. It ends with its parent, or when it has been idle.
 */
class LookupProcess {
  isOver = false;
  private readonly child: ChildProcess = fork(MAIN, {
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private lastId = 0;
  private idle?: NodeJS.Timeout;

  constructor() {
    this.child.on('message', (reply: Reply) => this.waiting.get(reply.id)?.(reply));
    this.child.on('error', () => this.end()).on('exit', () => this.end());
    this.child.unref();
    this.child.channel?.unref();
  }

  async ask(request: Omit<Request, 'id'>): Promise<Reply> {
    const id = ++this.lastId;
    clearTimeout(this.idle);
    const stuck = setTimeout(() => this.end(), request.timeoutMs + GRACE_MS);
    const reply = await new Promise<Reply>((resolve) => {
      this.waiting.set(id, resolve);
      this.child.send({ ...request, id });
    });
    clearTimeout(stuck);
    this.waiting.delete(id);
    if (this.waiting.size === 0) this.idle = setTimeout(() => this.end(), IDLE_MS).unref();
    return reply;
  }

  private end(): void {
    this.isOver = true;
    this.child.kill('SIGKILL');
    for (const [id, settle] of this.waiting) settle({ id, error: 'The search was cut short. Try it again.' });
  }
}

let current: LookupProcess | undefined;

export async function lookUp<Name extends LookupName>(
  name: Name,
  input: LookupInput<Name>,
  asker: Asker,
  timeoutMs: number,
): Promise<Answers[Name]> {
  if (!current || current.isOver) current = new LookupProcess();
  const reply = await current.ask({ name, input, asker, timeoutMs });
  if ('error' in reply) throw new Error(reply.error);
  return reply.answer as Answers[Name];
}
