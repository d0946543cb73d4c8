import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ResidentContext } from '../../../activities/resident';
import { FollowUp } from './follow-up';
import { listen } from './listen';
import { BotStore } from './store';
import { wakeOwners } from './wake';

const FIND_MS = 500;
const STEP_MS = 200;
const WATCH_MS = 1000;

/** Serves each bot that has a message on record in this home, whichever project posted it. */
export async function serveChats(context: ResidentContext): Promise<void> {
  const { home, signal, warn } = context;
  const served = new Set<string>();
  for (; !signal.aborted; await sleep(FIND_MS)) {
    for (const store of BotStore.all(home.path)) {
      if (served.has(store.name)) continue;
      served.add(store.name);
      void serve(context, store)
        .catch(async (error: unknown) => {
          if (!signal.aborted) warn(error, 'Serving a bot failed, and starts again');
          await sleep(10 * WATCH_MS);
        })
        .finally(() => served.delete(store.name));
    }
  }
}

/** Until the bot has no message left, or gets another token. */
async function serve(context: ResidentContext, store: BotStore): Promise<void> {
  const connection = store.connection();
  if (!connection) return;
  const over = new AbortController();
  const followUp = new FollowUp(context, store);
  let isListener = false;

  const listening = context.exclusively(store.lockName, async () => {
    if (over.signal.aborted) return;
    isListener = true;
    await Promise.all([
      listen(context, store, connection, over.signal),
      keepOwnersUp(context, store, over.signal),
    ]);
  });
  listening.catch(() => over.abort());
  const stop = (): void => over.abort();
  context.signal.addEventListener('abort', stop);
  try {
    while (!over.signal.aborted && isDeepStrictEqual(store.connection(), connection)) {
      await followUp.step(connection, isListener);
      await sleep(STEP_MS);
    }
  } finally {
    context.signal.removeEventListener('abort', stop);
    stop();
  }
}

async function keepOwnersUp(context: ResidentContext, store: BotStore, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const pauseMs = await wakeOwners(context, store).then(
      () => WATCH_MS,
      (error: unknown) => {
        context.warn(error, "Another project's worker could not be started");
        return 60 * WATCH_MS;
      },
    );
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}
