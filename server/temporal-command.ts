import { join } from 'node:path';
import type { Daemon } from '../storage/daemon';
import type { ServerPorts } from '../storage/home';

export const LOOPBACK = '127.0.0.1';
export const USUAL_PORTS = { port: 7233, uiPort: 8233 };
export const DATABASE = 'temporal.db';

const PRAGMAS = ['journal_mode=WAL', 'synchronous=FULL'];

const SETTINGS = [
  // With its defaults, the server spends most of a step's time waiting on its own rate limits.
  'history.transferProcessorMaxPollRPS=2000',
  'history.timerProcessorMaxPollRPS=2000',
  'history.visibilityProcessorMaxPollRPS=200',
  'matching.numTaskqueueReadPartitions=1',
  'matching.numTaskqueueWritePartitions=1',
  'system.enableActivityEagerExecution=true',
  // Nothing uses the HTTP API, and it cannot be turned off. No web page can have this host.
  'frontend.httpAllowedHosts=["none.invalid"]',
];

export function temporalCommand(program: string, homePath: string, ports: ServerPorts): string[] {
  return [
    ...[program, 'server', 'start-dev', '--log-config', '--db-filename', join(homePath, DATABASE)],
    ...['--ip', LOOPBACK, '--port', String(ports.port), '--ui-port', String(ports.uiPort)],
    ...(ports.metricsPort ? ['--metrics-port', String(ports.metricsPort)] : []),
    ...PRAGMAS.flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...SETTINGS.flatMap((setting) => ['--dynamic-config-value', setting]),
  ];
}

/** Its banner shows that its ports are its own. A connection could have reached another server. */
export function hasStarted(server: Daemon<unknown>): boolean {
  return /Server: +\S+:\d+/.test(server.log());
}

/** The server chooses the ports of its HTTP API and its internal services, and tells them only in its log. */
export function loggedPorts(server: Daemon<unknown>): number[] {
  return [...server.log().matchAll(/^ +(?:grpc|http)Port: ([1-9]\d*)$/gm)].map(([, port]) => Number(port));
}
