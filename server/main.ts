// The guard runs the Temporal server, and is the way to it: it lets the owner's connections through, and no others.
// `client/local/launch-server.ts` starts this file in the server's network, with the home folder, the owner and how many socket tables it has.
import { spawn } from 'node:child_process';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Daemon } from '../storage/daemon';
import type { ServerState } from '../storage/home';
import { NO_LOOPBACK, raiseLoopback } from './namespace';
import { admitting, Peers } from './peers';
import { stampingRelay } from './stamps';
import { Stamps } from './stamps/stamps';
import { hasStarted, LOOPBACK, temporalCommand } from './temporal-command';
import { uiProxy } from './ui';

const FD = { lock: 3, grpc: 4, ui: 5, firstTable: 6 };

/** The server's process id takes the guard's place. Descriptor 4 ends when the guard does, and then so does the server. */
const RUN_SERVER = `/bin/sh -c 'read -r _; kill -9 0' <&4 & echo $$ > pid && umask 077 && exec "$@" 4<&-`;

async function main(): Promise<void> {
  const [, , homePath = '', owner, tableCount] = process.argv;
  const server = new Daemon<ServerState>(join(homePath, 'server'));
  const state = server.state();
  if (!state?.guard) throw new Error(`${server.folder} describes no server`);
  const { isolatedBy, inner } = state.guard;
  if (isolatedBy && !raiseLoopback()) {
    server.mark(NO_LOOPBACK);
    throw new Error(`the network that ${isolatedBy} made has no loopback interface`);
  }
  const argv = temporalCommand(state.program, homePath, inner);
  spawn('/bin/sh', ['-c', RUN_SERVER, 'tenuto-server', ...argv], {
    stdio: ['ignore', 'inherit', 'inherit', FD.lock, 'pipe'],
  }).on('exit', () => process.exit());

  const stamps = Stamps.open(server.file('stamps'));
  const grpc = { host: LOOPBACK, port: inner.port };
  const serveGrpc = stamps ? stampingRelay(grpc, stamps) : (socket: Socket) => forward(socket, grpc);
  const ui = uiProxy({ host: LOOPBACK, port: inner.uiPort }, stamps !== undefined);
  const tables = Array.from({ length: Number(tableCount) }, (_, index) => FD.firstTable + index);
  const peers = new Peers(Number(owner), tables);
  const isOwner = (socket: Socket): Promise<boolean> => peers.isOwner(socket);

  // Connections wait in the kernel meanwhile.
  while (!hasStarted(server)) await sleep(10);
  admitting(isOwner, serveGrpc).listen({ fd: FD.grpc });
  admitting(isOwner, (socket) => ui.emit('connection', socket)).listen({ fd: FD.ui });
}

/** A web page can open such a connection, but cannot begin it as gRPC must, so the server closes it. */
function forward(outer: Socket, to: { host: string; port: number }): void {
  const inner = connect({ ...to, noDelay: true }).on('error', () => outer.destroy());
  outer.on('close', () => inner.destroy());
  outer.pipe(inner).pipe(outer);
}

// The log may be on a full disk.
process.stderr.on('error', () => undefined);
void main();
