import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Payload } from '@temporalio/common';
import { temporal } from '@temporalio/proto';
import { z } from 'zod';
import { TenutoError } from '../project/errors';
import { encrypted, revealed, type Stores } from '../storage/payloads';

const { Payloads } = temporal.api.common.v1;

const requestSchema = z.object({
  payloads: z.array(
    z.object({ metadata: z.record(z.string(), z.base64()).nullish(), data: z.base64().nullish() }),
  ),
});

const OPERATIONS = new Map<string, (stores: Stores, payload: Payload) => Promise<Payload>>([
  ['/decode', revealed],
  ['/encode', ({ cipher }, payload) => Promise.resolve(encrypted(cipher, payload))],
]);

export interface CodecServer {
  url: string;
  /** The only web origin that may use it. */
  origin: string | null;
  close(): void;
}

/** Temporal's codec server protocol. Decoding also fetches what is in the blob store. */
export async function serveCodec(stores: Stores, address: string, ui: string | null): Promise<CodecServer> {
  const origin = ui && new URL(ui).origin;
  const server = createServer((request, response) => {
    serve(stores, origin, request, response).catch((error: Error) => refuse(response, 400, error.message));
  });
  const [, host = '', port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  try {
    await once(server.listen(Number(port), host), 'listening');
  } catch (error) {
    throw new TenutoError(`cannot listen on ${address} (TENUTO_CODEC_ADDRESS): ${(error as Error).message}`);
  }
  return {
    url: `http://${address.replace(/\d+$/, String((server.address() as AddressInfo).port))}`,
    origin,
    close: () => void server.close().closeAllConnections(),
  };
}

async function serve(
  stores: Stores,
  origin: string | null,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const from = request.headers.origin;
  if (from !== undefined) {
    // Otherwise any page that the user has open could have it decrypt.
    if (from !== origin) return refuse(response, 403, 'this origin is not TENUTO_CODEC_ORIGIN');
    response.setHeader('access-control-allow-origin', from);
    response.setHeader('access-control-allow-headers', 'content-type, x-namespace, authorization');
  }
  if (request.method === 'OPTIONS') return void response.writeHead(204).end();
  const operation = OPERATIONS.get(request.url?.split('?')[0] ?? '');
  if (!operation || request.method !== 'POST') return refuse(response, 404, 'POST to /decode or /encode');

  const { data, error } = requestSchema.safeParse(await json(request));
  if (error) return refuse(response, 400, z.prettifyError(error));
  const payloads = await Promise.all(Payloads.fromObject(data).payloads.map((one) => operation(stores, one)));
  const body = Payloads.toObject(Payloads.fromObject({ payloads }), { bytes: String });
  response
    .writeHead(200, { 'content-type': 'application/json' })
    .end(JSON.stringify({ payloads: [], ...body }));
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${reason}\n`);
}
