import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import getPort, { clearLockedPorts } from 'get-port';
import { DEFAULT_NAMESPACE } from '../../project/cluster';
import type { Variables } from '../../project/variables';
import { findIsolation, NO_LOOPBACK } from '../../server/namespace';
import { PORTS_CLOSED_TO_PAGES } from '../../server/pages';
import { openSocketTables } from '../../server/peers';
import { Stamps } from '../../server/stamps/stamps';
import { DATABASE, hasStarted, loggedPorts, LOOPBACK, USUAL_PORTS } from '../../server/temporal-command';
import type { Home, ServerState } from '../../storage/home';
import { DIST } from '../../storage/package';
import { machineVariables, START_TIMEOUT_MS, untilUp } from './daemons';

const GUARD_MAIN = join(DIST, 'server', 'main.js');
/** The guard's heap holds next to nothing, and its threads would only idle. */
const SMALL = ['--max-semi-space-size=1', '--v8-pool-size=1'];

/** gRPC would send even loopback traffic to the proxy in `http_proxy`. */
export const DIRECT = { channelArgs: { 'grpc.enable_http_proxy': 0 } };

const RETENTION = '90 days';

export function addressOf({ port }: ServerState): string {
  return `${LOOPBACK}:${port}`;
}

/** Starts the guard, which starts the server. It gets the two public ports already open, since it may not see them. */
export async function launch(home: Home, variables: Variables, program: string): Promise<void> {
  const { server } = home;
  const isolation = server.markedAt(NO_LOOPBACK) ? undefined : await findIsolation(variables);
  if (!isolation) await Stamps.begin(server.file('stamps'), join(home.path, DATABASE));
  const wanted = server.state() ?? USUAL_PORTS;
  const [grpc, ui] = [await listen(wanted.port), await listen(wanted.uiPort)];
  const tables = openSocketTables();
  try {
    const guard = isolation
      ? { isolatedBy: isolation[0], inner: USUAL_PORTS }
      : { inner: await unguardedPorts() };
    const state: ServerState = { program, port: portOf(grpc), uiPort: portOf(ui), guard };
    const args = [home.path, String(process.getuid?.()), String(tables.length)];
    const argv = [...(isolation ?? []), process.execPath, ...SMALL, GUARD_MAIN, ...args];
    for (const mark of ['stopped', NO_LOOPBACK]) server.unmark(mark);
    // The server does not start for a user who has no name, as in some containers.
    const env = { USER: 'tenuto', ...machineVariables(variables) };
    await server.start(argv, env, state, false, [fdOf(grpc), fdOf(ui), ...tables]);
  } finally {
    for (const listener of [grpc, ui]) listener.close();
    for (const table of tables) closeSync(table);
  }
}

/** Waits for a server that was launched. It gives nothing if that died. */
export async function finishStart(
  { server }: Home,
  meanwhile?: (address: string) => unknown,
): Promise<ServerState | undefined> {
  const state = server.state();
  if (!state?.guard) return undefined;
  await meanwhile?.(addressOf(state));
  // Made before the wait, since that loads Temporal's client.
  const connection = Connection.lazy({ address: addressOf(state), ...DIRECT });
  try {
    if (!(await untilUp(server, () => hasStarted(server)))) return undefined;
    const config = { workflowExecutionRetentionTtl: msToTs(RETENTION) };
    await connection.withDeadline(Date.now() + START_TIMEOUT_MS, () =>
      connection.workflowService.updateNamespace({ namespace: DEFAULT_NAMESPACE, config }),
    );
  } catch (error) {
    if (server.isAlive()) throw error;
    return undefined;
  } finally {
    await connection.close();
  }
  if (!state.guard.isolatedBy) {
    const { port, uiPort, metricsPort = port } = state.guard.inner;
    state.otherPorts = [...new Set([port, uiPort, metricsPort, ...loggedPorts(server)])];
    await server.saveState(state);
  }
  server.mark('ready');
  return state;
}

/** On that port, or else on any. */
export async function listen(port: number): Promise<Server> {
  const listener = createServer((socket) => socket.destroy());
  try {
    await once(listener.listen({ host: LOOPBACK, port, exclusive: true }), 'listening');
    return listener;
  } catch (error) {
    if (port === 0) throw error;
    return listen(0);
  }
}

async function unguardedPorts(): Promise<NonNullable<ServerState['guard']>['inner']> {
  // It would not give this process the same ports twice.
  clearLockedPorts();
  // Homes that start at the same moment would otherwise all choose the same.
  const closed = PORTS_CLOSED_TO_PAGES.toSorted(() => Math.random() - 0.5);
  return {
    port: await getPort({ host: LOOPBACK }),
    uiPort: await getPort({ host: LOOPBACK, port: closed }),
    metricsPort: await getPort({ host: LOOPBACK, port: closed }),
  };
}

function portOf(listener: Server): number {
  return (listener.address() as AddressInfo).port;
}

function fdOf(listener: Server): number {
  return (listener as Server & { _handle: { fd: number } })._handle.fd;
}
