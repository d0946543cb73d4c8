import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import getPort, { clearLockedPorts } from 'get-port';
import { DEFAULT_NAMESPACE } from '../../project/cluster';
import type { Variables } from '../../project/variables';
import type { Home, ServerState } from '../../storage/home';
import { failedToStart, isReady, machineVariables, untilUp } from './daemons';

export const LOOPBACK = '127.0.0.1';

/** gRPC would send even loopback traffic to the proxy in `http_proxy`. */
export const DIRECT = { channelArgs: { 'grpc.enable_http_proxy': 0 } };

const USUAL_PORTS = { port: 7233, uiPort: 8233 };
const RETENTION = '90 days';
const ATTEMPTS = 3;

/** With its defaults, the server spends most of a step's time waiting on its own rate limits. */
const TUNING = [
  ...['journal_mode=WAL', 'synchronous=FULL'].flatMap((pragma) => ['--sqlite-pragma', pragma]),
  ...[
    'history.transferProcessorMaxPollRPS=2000',
    'history.timerProcessorMaxPollRPS=2000',
    'history.visibilityProcessorMaxPollRPS=200',
    'matching.numTaskqueueReadPartitions=1',
    'matching.numTaskqueueWritePartitions=1',
    'system.enableActivityEagerExecution=true',
  ].flatMap((value) => ['--dynamic-config-value', value]),
];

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
  const running = (): ServerState | undefined => (isReady(server) ? server.state() : undefined);
  return (
    running() ??
    server.exclusively(async () => {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        // Another home's server may take a port between our look and our start.
        if (!server.isAlive()) await launch(home, variables, await program(), attempt === 0);
        const state = running() ?? (await finishStart(home, meanwhile));
        if (state) return state;
      }
      throw failedToStart('the Temporal server', server);
    })
  );
}

async function launch(home: Home, variables: Variables, program: string, usualPorts: boolean): Promise<void> {
  const { server } = home;
  const wanted = usualPorts ? (server.state() ?? USUAL_PORTS) : undefined;
  // It would not give this process the same ports twice.
  clearLockedPorts();
  const port = await getPort({ host: LOOPBACK, port: wanted?.port });
  const uiPort = await getPort({ host: LOOPBACK, port: wanted?.uiPort });
  const options = ['--ip', LOOPBACK, '--port', String(port), '--ui-port', String(uiPort)];
  const argv = [
    program,
    'server',
    'start-dev',
    ...options,
    '--db-filename',
    join(home.path, 'temporal.db'),
    ...TUNING,
  ];
  server.unmark('stopped');
  await server.start(argv, machineVariables(variables), { program, port, uiPort });
}

async function finishStart(
  { server }: Home,
  meanwhile?: (address: string) => unknown,
): Promise<ServerState | undefined> {
  const state = server.state();
  if (!state) return undefined;
  await meanwhile?.(addressOf(state));
  // Made before the wait, since that loads Temporal's client.
  const connection = Connection.lazy({ address: addressOf(state), ...DIRECT });
  try {
    // Its banner shows that the port is its own. A connection could have reached another server.
    const banner = new RegExp(`Server: +\\S+:${state.port}`);
    if (!(await untilUp(server, () => banner.test(server.log())))) return undefined;
    const config = { workflowExecutionRetentionTtl: msToTs(RETENTION) };
    await connection.workflowService.updateNamespace({ namespace: DEFAULT_NAMESPACE, config });
  } finally {
    await connection.close();
  }
  server.mark('ready');
  return state;
}
