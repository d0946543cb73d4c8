import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { createAdaptorServer } from '@hono/node-server';
import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import { temporal } from '@temporalio/proto';
import { type Context, Hono } from 'hono';
import { cors } from 'hono/cors';
import { z } from 'zod';
import { hasToken } from '../interpreter/large-values';
import { TenutoError } from '../project/errors';
import { ValueStore } from '../record/value-store';
import { isLoopbackHost } from '../server/pages';
import { admitting, openSocketTables, Peers, plainAddress } from '../server/peers';
import { encrypted, revealed, type Stores } from '../storage/payloads';

const { Payloads } = temporal.api.common.v1;

const requestSchema = z.object({
  payloads: z.array(
    z.object({ metadata: z.record(z.string(), z.base64()).nullish(), data: z.base64().nullish() }),
  ),
});

export interface CodecServer {
  url: string;
  /** The only web origin that may use it. */
  origin: string | null;
  close(): void;
}

/** Temporal's codec server protocol. Decoding also fetches what is in the blob store. */
export async function serveCodec(stores: Stores, address: string, ui: string | null): Promise<CodecServer> {
  const origin = ui && new URL(ui).origin;
  const { fetch } = createApp(stores, origin, isLoopbackHost(address));
  const http = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  const tables = openSocketTables();
  const peers = new Peers(process.getuid?.() ?? 0, tables);
  const open = new Set<Socket>();
  // Who calls from another machine cannot be told. It takes an address that the user chose to let them in.
  const server = admitting(
    async (socket) => !isFromThisMachine(socket) || peers.isOwner(socket),
    (socket) => {
      open.add(socket.once('close', () => open.delete(socket)));
      http.emit('connection', socket);
    },
  );
  const closeTables = (): void => tables.splice(0).forEach((table) => closeSync(table));
  const [, host = '', port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  try {
    await once(server.listen(Number(port), host), 'listening');
  } catch (error) {
    closeTables();
    throw new TenutoError(`cannot listen on ${address} (TENUTO_CODEC_ADDRESS): ${(error as Error).message}`);
  }
  return {
    url: `http://${address.replace(/\d+$/, String((server.address() as AddressInfo).port))}`,
    origin,
    close() {
      server.close(closeTables);
      for (const socket of open) socket.destroy();
    },
  };
}

function isFromThisMachine({ remoteAddress = '127.0.0.1' }: Socket): boolean {
  const from = plainAddress(remoteAddress).replace(/%.*/, '');
  if (from.startsWith('127.') || from === '::1') return true;
  return Object.values(networkInterfaces()).some((own) => own?.some(({ address }) => address === from));
}

function createApp(stores: Stores, origin: string | null, isOnLoopback: boolean): Hono {
  return new Hono()
    .use(async (context, next) =>
      !isOnLoopback || isLoopbackHost(context.req.header('host'))
        ? next()
        : context.text('the codec endpoint does not answer to this name\n', 403),
    )
    .use(async (context, next) => {
      const from = context.req.header('origin');
      // Otherwise any page that the user has open could have it decrypt.
      return from === undefined || from === origin
        ? next()
        : context.text('this origin is not TENUTO_CODEC_ORIGIN\n', 403);
    })
    .use(cors({ origin: origin ?? [], allowHeaders: ['content-type', 'x-namespace', 'authorization'] }))
    .post('/decode', (context) => convert(context, (payload) => decoded(stores, payload)))
    .post('/encode', (context) =>
      convert(context, (payload) => Promise.resolve(encrypted(stores.cipher, payload))),
    )
    .notFound((context) => context.text('POST to /decode or /encode\n', 404))
    .onError(({ message }, context) => context.text(`${message}\n`, 400));
}

/** With large values in place of their tokens. */
async function decoded(stores: Stores, stored: Payload): Promise<Payload> {
  const payload = await revealed(stores, stored);
  if (!hasToken(Buffer.from(payload.data ?? []).toString())) return payload;
  const value: unknown = defaultPayloadConverter.fromPayload(payload);
  return defaultPayloadConverter.toPayload(await ValueStore.of(stores.blobs).show(value));
}

async function convert(
  context: Context,
  operation: (payload: Payload) => Promise<Payload>,
): Promise<Response> {
  const { data, error } = requestSchema.safeParse(await context.req.json());
  if (error) throw new Error(z.prettifyError(error));
  const payloads = await Promise.all(Payloads.fromObject(data).payloads.map(operation));
  return context.json({
    payloads: [],
    ...Payloads.toObject(Payloads.fromObject({ payloads }), { bytes: String }),
  });
}
