import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import getPort from 'get-port';
import { WebSocketServer } from 'ws';
import { Tenuto, type TenutoOptions, UsageError } from '../../index';
import { createApp } from './app';

const LOOPBACK = '127.0.0.1';
const USUAL_PORT = 7433;

export interface DashboardOptions extends TenutoOptions {
  host?: string;
  /** By default the usual one, or any if that is taken. */
  port?: number;
}

export interface Dashboard {
  /** It carries the token. */
  url: string;
  close(): Promise<void>;
}

/** Serves the dashboard, and starts the engine if it is down. */
export async function serveDashboard({
  host = LOOPBACK,
  port,
  ...where
}: DashboardOptions): Promise<Dashboard> {
  const token = randomBytes(24).toString('base64url');
  // An open page must not undo `tenuto down`, so only a person starts the engine.
  const tenuto = new Tenuto({ ...where, staysDown: true });
  const startEngine = async (): Promise<void> => {
    const starter = new Tenuto(where);
    await starter.list({ limit: 1 }).finally(() => starter.close());
  };
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 1024 });
  const { fetch } = createApp(tenuto, { token, host }, startEngine);
  const server = createAdaptorServer({ fetch, websocket: { server: sockets }, overrideGlobalObjects: false });
  try {
    await once(server.listen(port ?? (await getPort({ host, port: USUAL_PORT })), host), 'listening');
  } catch (error) {
    throw new UsageError(`the dashboard cannot listen there: ${(error as Error).message}`);
  }
  // If it cannot start, the page says why.
  await startEngine().catch((error: Error) => where.onNotice?.(error.message));

  const shown = ['0.0.0.0', '::'].includes(host) ? LOOPBACK : host.includes(':') ? `[${host}]` : host;
  return {
    url: `http://${shown}:${(server.address() as AddressInfo).port}/?token=${token}`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      return tenuto.close();
    },
  };
}
