import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { isFromAnotherSite } from './pages';

/** What the UI posts that a worker needs no stamp for. */
const NEEDS_NO_STAMP = /^\/api\/v1\/namespaces\/[^/]+\/workflows\/[^/]+\/(query\/[^/]+|cancel|terminate)$/;

/** Passes requests on to the Temporal UI, which by itself answers any site. */
export function uiProxy(ui: { host: string; port: number }, hasStamps: boolean): Server {
  return createServer((incoming, response) => {
    const { method, url: path, headers } = incoming;
    if (isFromAnotherSite(headers)) return fail(response, 403, 'The UI takes no requests from other sites.');
    if (hasStamps && needsStamp(incoming))
      return fail(response, 403, 'On this machine, do that with `tenuto` or `temporal`.');
    const outgoing = request({ ...ui, method, path, headers }, (reply) =>
      pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => undefined),
    );
    outgoing.on('error', ({ message }) =>
      response.headersSent ? response.destroy() : fail(response, 502, message),
    );
    response.on('close', () => outgoing.destroy());
    incoming.pipe(outgoing);
  });
}

/** The UI talks to the server behind the guard's back, so what it sends there would be taken for a stranger's. */
function needsStamp({ method, url = '' }: IncomingMessage): boolean {
  return method !== 'GET' && method !== 'HEAD' && !NEEDS_NO_STAMP.test(url.replace(/\?.*/, ''));
}

/** In the form that the UI shows. */
function fail(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ message }));
}
