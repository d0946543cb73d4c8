import { SMConnectAbortedError, SocketModeClient } from '@slack/socket-mode';
import { DeliveryError } from '../../../activities/notify/service';
import { socketDispatcherFor } from '../../../project/network';
import type { Connection, Listener } from './bot';
import { clientOptions, explain, silentLogger } from './slack-api';
import { messageIn, tapIn } from './slack-updates';

const CONNECT_MS = 30_000;

interface Envelope {
  type: string;
  body?: { event?: unknown };
  ack: () => Promise<void>;
}

/**
 * Holds a Socket Mode connection until `signal` fires, and throws when it is lost. When Slack asks for a refresh, the
 * library opens the next connection before the old one closes. `catchUp` runs on each.
 */
export async function holdSocket(
  connection: Connection,
  listener: Listener,
  catchUp: (signal: AbortSignal) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  if (signal.aborted) return;
  const over = new AbortController();
  let end!: () => void;
  let fail!: (error: unknown) => void;
  const ended = new Promise<void>((resolve, reject) => ([end, fail] = [resolve, reject]));
  const socket = new SocketModeClient({
    appToken: connection.appToken ?? '',
    clientOptions: clientOptions(connection),
    dispatcher: socketDispatcherFor(connection.network),
    logger: silentLogger(),
  });

  // When the library fails to reconnect, it rejects a promise that nobody holds, which would end the worker.
  const start = socket.start.bind(socket);
  socket.start = async () => {
    const timer = setTimeout(() => fail(new DeliveryError('no answer', { passing: true })), CONNECT_MS);
    try {
      return await start();
    } catch (error) {
      fail(error);
      throw new SMConnectAbortedError();
    } finally {
      clearTimeout(timer);
    }
  };

  let taking = Promise.resolve();
  socket.on('slack_event', ({ type, body, ack }: Envelope) => {
    const update = type === 'events_api' ? messageIn(body?.event) : tapIn(body);
    taking = taking
      .then(() => update && listener.take(update))
      .then(() => ack())
      .catch(fail);
  });
  socket.on('connected', () => {
    listener.connected();
    catchUp(over.signal).catch(fail);
  });
  // The library would wait five seconds, and a tap that is made meanwhile is not delivered.
  socket.on('close', (closed) => {
    if (closed === socket.websocket) fail(new DeliveryError('the connection closed', { passing: true }));
  });
  signal.addEventListener('abort', end);
  try {
    socket.start().catch(fail);
    await ended.catch(explain);
  } finally {
    signal.removeEventListener('abort', end);
    over.abort();
    await socket.disconnect();
    await taking;
  }
}
