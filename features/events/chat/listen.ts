import { setTimeout as sleep } from 'node:timers/promises';
import type { ResidentContext } from '../../../activities/resident';
import { admit } from './admit';
import { type Connection, type Listener, SERVICE_NAMES } from './bot';
import { Pauses, problemIn } from './pauses';
import { openBot } from './setup';
import type { BotStore } from './store';

/** A connection that lasted this long was a good one. */
const STEADY_MS = 10_000;

/** Fills a bot's inbox until `signal` fires, through any outage. The caller holds the bot's lock. */
export async function listen(
  { home, warn }: ResidentContext,
  store: BotStore,
  connection: Connection,
  signal: AbortSignal,
): Promise<void> {
  const { service } = connection;
  const pauses = new Pauses();
  let problem = store.problem();
  let writing: Promise<unknown> = Promise.resolve();
  // One at a time, since the same update may come by two ways at once.
  const inTurn = (work: () => Promise<void>): Promise<void> => (writing = writing.then(work, work));
  const report = (latest: string | undefined): void => {
    if (latest === problem) return;
    problem = latest;
    if (latest) warn(new Error(latest), `Cannot listen to ${SERVICE_NAMES[service]}`);
    inTurn(() => store.saveProblem(latest)).catch((error) => warn(error, 'A problem was not noted'));
  };
  const listener: Listener = {
    take: (update) => inTurn(() => admit({ home: home.path, service, store }, update)),
    threads: () =>
      store
        .messages()
        .filter(({ endedAt }) => endedAt === undefined)
        .map(({ place }) => place)
        .sort((left, right) => Number(right.id) - Number(left.id)),
    connected: () => report(undefined),
  };

  while (!signal.aborted) {
    const began = Date.now();
    try {
      await openBot(connection).listen(listener, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (Date.now() - began > STEADY_MS) pauses.reset();
      pauses.failed(error);
      report(problemIn(error));
    }
    await sleep(pauses.remainingMs, undefined, { signal }).catch(() => undefined);
  }
}
