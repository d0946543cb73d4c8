import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { ResidentContext } from '../../../activities/resident';
import { UsageError } from '../../../project/errors';
import { BODY_BYTES, DELIVERIES_A_MINUTE, flowAt, MOST_WAITING } from './address';
import type { Address } from './definition';
import { siteOf, sourceFor } from './sources';
import type { Watcher } from './watcher';

const MINUTE_MS = 60_000;
/** A sender that is slower than this only holds a connection. */
const TIMEOUTS = { requestTimeout: 30_000, headersTimeout: 10_000, connectionsCheckingInterval: 5000 };
const MOST_CONNECTIONS = 1024;

interface Reply {
  status: number;
  body: object;
  headers?: Record<string, string>;
}

/** Takes the webhooks of one project. */
export class WebhookServer {
  private listening?: { server: Server; at: string };
  /** When each trigger's signed deliveries of the last minute came. */
  private readonly arrivals = new WeakMap<Watcher, number[]>();

  constructor(
    private readonly worker: Pick<ResidentContext, 'home' | 'signal' | 'warn'>,
    private readonly watcherOf: (flow: string) => Watcher | undefined,
  ) {}

  /** With no address, it stops. Returns why it cannot listen, and tries again when it is called again. */
  async listenAt(address: Address | undefined): Promise<string | undefined> {
    const at = address && `${address.host}:${address.port}`;
    if (this.listening?.at === at) return undefined;
    this.listening?.server.close();
    this.listening = undefined;
    if (!address || !at) return undefined;
    const server = createServer(TIMEOUTS, (request, response) => {
      void this.replyTo(request)
        .catch((error: unknown) => this.replyToFailure(error))
        .then(({ status, body, headers }) =>
          response
            .writeHead(status, { 'content-type': 'application/json', ...headers })
            .end(`${JSON.stringify(body)}\n`),
        );
    });
    server.maxConnections = MOST_CONNECTIONS;
    try {
      await once(server.listen(address.port, address.host), 'listening');
    } catch (error) {
      return `it cannot take webhooks (${(error as Error).message}). Free that address, or add it again with --listen`;
    }
    server.on('error', (error) => this.worker.warn(error, 'A webhook was not taken'));
    this.listening = { server, at };
    return undefined;
  }

  private async replyTo(request: IncomingMessage): Promise<Reply> {
    const flow = flowAt(request.url ?? '');
    const watcher = flow === undefined ? undefined : this.watcherOf(flow);
    const receiving = watcher && sourceFor(watcher.definition.input.plan.trigger.on).receiving;
    if (!watcher || !receiving) return refusal(404, 'no trigger has this address');
    if (request.method !== 'POST') return refusal(405, 'only POST is taken', { allow: 'POST' });
    const body = await bodyOf(request);
    if (!body) return refusal(413, `the body is over ${BODY_BYTES} bytes`);
    if (!watcher.isCurrent) return refusal(503, 'the trigger is being changed', { 'retry-after': '1' });

    const { definition } = watcher;
    const delivery = { headers: request.headers, body };
    if (!definition.secret || !receiving.isSigned(delivery, definition.secret))
      return refusal(401, 'the signature is missing, wrong or too old');
    // Only signed deliveries count, or anyone could shut out the real sender.
    const waitMs = this.admit(watcher);
    if (waitMs > 0)
      return refusal(429, `over ${DELIVERIES_A_MINUTE} deliveries in a minute`, {
        'retry-after': String(Math.ceil(waitMs / 1000)),
      });
    if (watcher.backlog.waiting.size >= MOST_WAITING)
      return refusal(503, `${MOST_WAITING} events are waiting already`, { 'retry-after': '60' });

    const site = siteOf(this.worker.home, definition, this.worker.signal);
    const { runs, isNew } = await watcher.take(await receiving.eventsIn(site, delivery));
    return { status: isNew ? 202 : 200, body: { runs, duplicate: runs.length > 0 && !isNew } };
  }

  private replyToFailure(error: unknown): Reply {
    if (error instanceof UsageError) return refusal(400, error.message);
    this.worker.warn(error, 'A webhook was not taken');
    return refusal(503, 'the event was not stored. Send it again', { 'retry-after': '10' });
  }

  /** Counts a delivery, or returns how long it is until there is room for one. */
  private admit(watcher: Watcher): number {
    const now = performance.now();
    const recent = this.arrivals.get(watcher)?.filter((at) => at > now - MINUTE_MS) ?? [];
    if (recent.length >= DELIVERIES_A_MINUTE) return (recent[0] ?? now) + MINUTE_MS - now;
    this.arrivals.set(watcher, [...recent, now]);
    return 0;
  }
}

/** Nothing, as soon as it is known to be too large. The rest is then read and thrown away, so the sender gets the reply. */
function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > BODY_BYTES) return resolve(undefined);
    const chunks: Buffer[] = [];
    let bytes = 0;
    request
      .on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > BODY_BYTES) resolve(undefined);
        else chunks.push(chunk);
      })
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', () => reject(new UsageError('the body was cut short')));
  });
}

function refusal(status: number, error: string, headers?: Reply['headers']): Reply {
  return { status, body: { error }, headers };
}
