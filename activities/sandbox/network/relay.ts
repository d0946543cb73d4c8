import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import { createGunzip } from 'node:zlib';
import { readJson } from '../../../storage/files';
import type { Login } from '../packages/registry';
import type { Identity } from './certificates';
import { type Gate, lookupOf } from './gate';
import { isAt, type Target, targetOf } from './hosts';
import { isReading } from './upstream';

const OF_ONE_HOP = /^(connection|keep-alive|proxy-.*|te|transfer-encoding|upgrade|expect)$/;
/** With these, a request could get a token in pieces, or pass for one that writes. */
const NOT_WITH_A_LOGIN =
  /^(range|if-range|content-length|x-(http-)?method.*|x-(original|rewrite)-url|x-forwarded-.*)$/;
/** These only ask, though by POST. They go on with no login. */
const QUERY = /\/-\/npm\/v1\/security\/|\/git-upload-pack$/;
/** A shorter one would turn up in packages by chance. */
const MIN_SECRET_LENGTH = 12;

/**
 * Answers in the place of private registries, and adds their logins on the way out. The command keeps using the
 * registry's real address, so that is what its lockfile records.
 */
export class Relay {
  private secureContext?: SecureContext;

  constructor(
    private readonly gate: Gate,
    private readonly identity?: string,
  ) {}

  /** The origin of the private registry that is there, if one is. */
  originAt(target: Target): string | undefined {
    const login = this.gate.upstream.logins.find(({ url }) => isAt(url, target));
    return login && new URL(login.url).origin;
  }

  /** Takes a connection that was meant for `origin`. */
  accept(socket: Socket, origin: string): void {
    const stream = origin.startsWith('https:') ? this.secured(socket) : socket;
    createServer((request, response) => this.answer(request, response, origin)).emit('connection', stream);
  }

  answer(request: IncomingMessage, response: ServerResponse, origin: string): void {
    this.forward(request, response, origin).catch((error: Error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`The sandbox could not fetch this from ${origin}: ${error.message}\n`);
    });
  }

  private secured(socket: Socket): TLSSocket {
    this.secureContext ??= createSecureContext(readJson<Identity>(this.identity ?? ''));
    return new TLSSocket(socket, { isServer: true, secureContext: this.secureContext });
  }

  private async forward(request: IncomingMessage, response: ServerResponse, origin: string): Promise<void> {
    const { gate } = this;
    const { method = 'GET' } = request;
    const url = new URL(origin + (request.url ?? '').replace(/^(https?:\/\/[^/]*)?\/?/, '/'));
    const login = gate.upstream.loginFor(url);
    const refuse = (reason: string): void =>
      void response.writeHead(403, { 'content-type': 'text/plain' }).end(`${reason}\n`);
    if (url.pathname.endsWith('git-receive-pack')) return refuse('Agents may not push.');
    if (login && !isReading(method) && !QUERY.test(url.pathname))
      return refuse(
        gate.report(
          `The sandbox lets agents only download from ${url.host}. Publish in a \`Bash\` step with no sandbox.`,
        ),
      );
    const decision = await gate.check(targetOf(origin));
    if ('refusal' in decision) return refuse(decision.refusal);

    const isLoggedIn = login !== undefined && isReading(method);
    const headers = without(OF_ONE_HOP, request.headers);
    const closed = new AbortController();
    response.on('close', () => response.writableFinished || closed.abort());
    const reply = await gate.upstream.send(url, {
      method,
      ...(isLoggedIn
        ? { headers: { ...without(NOT_WITH_A_LOGIN, headers), 'accept-encoding': 'gzip' } }
        : { headers, body: request }),
      lookup: lookupOf(decision.addresses),
      signal: closed.signal,
    });
    const { statusCode = 502 } = reply;
    const replyHeaders = without(OF_ONE_HOP, reply.headers);
    if (!isLoggedIn) return pipeline(reply, response.writeHead(statusCode, replyHeaders));

    const secrets = secretsOf(login);
    if (secrets.some((secret) => JSON.stringify(replyHeaders).includes(secret)))
      throw new Error('its answer holds your token');
    if (statusCode === 401)
      gate.report(
        `${url.host} did not accept the login in your package manager's settings. Renew it outside the sandbox.`,
      );
    if (replyHeaders.location) gate.packages.noteRedirect(new URL(replyHeaders.location, url));
    // A cookie would be as good as the token.
    const shown = without(/^set-cookie$/, replyHeaders);
    const isPacked = shown['content-encoding'] === 'gzip' && method === 'GET' && statusCode !== 304;
    if (!isPacked) return pipeline(reply, withholding(secrets), response.writeHead(statusCode, shown));
    await pipeline(
      reply,
      createGunzip(),
      withholding(secrets),
      response.writeHead(statusCode, without(/^content-(encoding|length)$/, shown)),
    );
  }
}

function without(names: RegExp, headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.test(name)));
}

/** The forms in which a server might show a login. */
function secretsOf({ authorization }: Login): string[] {
  const token = authorization.replace(/^\w+ /, '');
  const [user = '', ...rest] = authorization.startsWith('Basic ')
    ? Buffer.from(token, 'base64').toString().split(':')
    : [];
  const password = rest.join(':') || user;
  const plain = [token, password].filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  return [authorization, ...plain.flatMap((secret) => [secret, Buffer.from(secret).toString('base64')])];
}

/** Some registries have a page that shows the caller's own token. Such an answer breaks off before it. */
function withholding(secrets: string[]): (chunks: AsyncIterable<Buffer>) => AsyncGenerator<Buffer> {
  const longest = Math.max(...secrets.map((secret) => Buffer.byteLength(secret)));
  return async function* (chunks) {
    let held = Buffer.alloc(0);
    for await (const chunk of chunks) {
      const seen = Buffer.concat([held, chunk]);
      if (secrets.some((secret) => seen.includes(secret))) throw new Error('its answer holds your token');
      held = seen.subarray(-longest);
      yield seen.subarray(0, -longest);
    }
    yield held;
  };
}
