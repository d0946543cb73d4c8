import { setTimeout as sleep } from 'node:timers/promises';
import { upgradeWebSocket } from '@hono/node-server';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { StoppedError, type Tenuto } from '../../../index';
import type { FeedMessage } from '../../shapes';
import { queryOf } from '../input';
import { overviewUpdates } from './overview';
import { runUpdates } from './run';
import { stepUpdates } from './step';

const RETRY_MS = 1000;
/** The client waits much longer than this before it gives up on a call. */
const SILENCE_MS = 8000;

const stepSchema = z.object({ last: z.coerce.number().int().positive().optional() });

/** A source yields after every poll: an update, or nothing when all is as it was. */
type Source = (signal: AbortSignal) => AsyncIterable<unknown>;

/** WebSockets, because a browser allows a host only six event streams among all its tabs. */
export function feeds(tenuto: Tenuto): Hono {
  const param = ({ req }: Context, name: string): string => req.param(name) ?? '';
  return new Hono()
    .get(
      '/runs',
      feed(() => () => overviewUpdates(tenuto)),
    )
    .get(
      '/runs/:id',
      feed((c) => (signal) => runUpdates(tenuto, param(c, 'id'), signal)),
    )
    .get(
      '/runs/:id/steps/:step',
      feed((c) => () => stepUpdates(tenuto, param(c, 'id'), param(c, 'step'), queryOf(c, stepSchema).last)),
    );
}

function feed(sourceFor: (c: Context) => Source): MiddlewareHandler {
  return upgradeWebSocket((c) => {
    const closed = new AbortController();
    return {
      onOpen: (_, socket) => void sendUpdates(sourceFor(c), socket.raw as WebSocket, closed.signal),
      onClose: () => closed.abort(),
    };
  });
}

/** After an error the source starts afresh, so the page recovers by itself. */
async function sendUpdates(source: Source, socket: WebSocket, signal: AbortSignal): Promise<void> {
  // Waiting for each message to leave keeps a slow reader from filling the memory.
  const send = (message: FeedMessage<unknown>): Promise<unknown> =>
    new Promise((sent) => socket.send(JSON.stringify(message), sent));
  let isSilent = false;
  const silence = setTimeout(() => {
    isSilent = true;
    void send({ trouble: { message: 'it does not answer' } });
  }, SILENCE_MS).unref();

  while (!signal.aborted) {
    try {
      for await (const update of source(signal)) {
        if (signal.aborted) break;
        if (update !== undefined || isSilent) await send({ news: update });
        isSilent = false;
        silence.refresh();
      }
      break;
    } catch (error) {
      await send({ trouble: { message: (error as Error).message, stopped: error instanceof StoppedError } });
      silence.refresh();
      await sleep(RETRY_MS);
    }
  }
  clearTimeout(silence);
}
