import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { DEFAULT_NAMESPACE } from '../../project/cluster';
import type { Variables } from '../../project/variables';
import { hasStarted, loggedPorts, LOOPBACK } from '../../server/temporal-command';
import type { Home, ServerState } from '../../storage/home';
import { signal } from '../../storage/signal';
import { failedToStart, isReady, START_TIMEOUT_MS, untilUp } from './daemons';
import { launch } from './launch-server';

/** gRPC would send even loopback traffic to the proxy in `http_proxy`. */
export const DIRECT = { channelArgs: { 'grpc.enable_http_proxy': 0 } };

const RETENTION = '90 days';
const ATTEMPTS = 4;

export function addressOf({ port }: ServerState): string {
  return `${LOOPBACK}:${port}`;
}

/** Starts this home's Temporal server, unless it runs already. `meanwhile` is called while it comes up. */
export async function ensureServer(
  home: Home,
  variables: Variables,
  program: () => Promise<string>,
  meanwhile?: (address: string) => unknown,
): Promise<ServerState> {
  const { server } = home;
  const running = (): ServerState | undefined => {
    const state = isReady(server) ? server.state() : undefined;
    return state?.guard && state;
  };
  return (
    running() ??
    server.exclusively(async () => {
      // Another program may take one of the server's own ports between its look and its start.
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!server.isAlive() || !server.state()?.guard) {
          const path = await program();
          await endUnguarded(home);
          await launch(home, variables, path);
        }
        const state = running() ?? (await finishStart(home, meanwhile));
        if (state) return state;
      }
      throw failedToStart('the Temporal server', server);
    })
  );
}

/** An earlier Tenuto may have left one running. It loses nothing by this, and would wait out its workers' polls. */
async function endUnguarded({ server }: Home): Promise<void> {
  const pid = server.pid();
  if (pid) signal(pid, 'SIGKILL');
  await server.stop();
}

async function finishStart(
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
