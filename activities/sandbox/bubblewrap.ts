import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Variables } from '../../project/variables';
import { planSandbox, portsOf, PROXY_PORT } from './bubblewrap-plan';
import type { Confinement } from './confinement';
import { keepGuards } from './guards';
import type { Exits } from './network/proxy';
import { entryAt } from './paths';
import type { Rule } from './rules';

const ATTEMPTS = 3;

/** The sandbox has a network of its own. This opens ports on it, and hands each out to the launcher. */
const OPEN_PORTS = `
const open = (port) => new Promise((done) => {
  const server = require('net').createServer().listen(port, '127.0.0.1', () => process.send(port, server, done));
});
Promise.all(process.argv[1].split(',').map(Number).map(open)).then(() => process.exit());`;
/** Until the command starts, stderr is bubblewrap's own. The command's comes as descriptor 5. */
const PRELUDE = `NODE_OPTIONS= "$1" -e "$2" "$3" < /dev/null || exit
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE
shift 3
exec "$@" 3>&- 2>&5 5>&-`;

/** Resolves with the command's exit code. */
export async function runInBubblewrap(
  confinement: Confinement,
  variables: Variables,
  exits: Exits,
): Promise<number> {
  const ports = portsOf(confinement);
  for (let attempt = 1; ; attempt++) {
    const { options, guards } = planSandbox(confinement, variables);
    const inside = [
      '/bin/sh',
      '-c',
      PRELUDE,
      'sh',
      process.execPath,
      OPEN_PORTS,
      ports.join(),
      ...confinement.argv,
    ];
    // The options hold secrets, so they go by a pipe, where `ps` does not show them.
    const child = spawn(confinement.program, ['--args', '4', '--info-fd', '6', ...inside], {
      env: {},
      stdio: ['inherit', 'inherit', 'pipe', 'ipc', 'pipe', process.stderr.fd, 'pipe'],
    });
    (child.stdio[4] as Writable).on('error', () => undefined).end(options);
    const info = text(child.stdio.at(6) as Readable);
    const ended = new AbortController();
    const stop = (): unknown => child.kill('SIGKILL');
    let opened = 0;
    child.on('message', (port: number, listener: Server) => {
      if (++opened === ports.length)
        void info.then((status) => guard(status, guards, confinement, ended.signal, stop));
      if (port === PROXY_PORT) exits.serveProxy(listener);
      else exits.forwardPort(listener, port);
    });
    const [complaint] = await Promise.all([text(child.stderr as Readable), once(child, 'close')]);
    ended.abort();
    if (opened === ports.length) return child.exitCode ?? 1;
    // A file that was to be hidden may have vanished just before its mount.
    if (attempt === ATTEMPTS) throw new Error(complaint.trim());
  }
}

/** Keeps the guards of the sandbox that `status` tells of, or else has it stopped. */
export async function guard(
  status: string,
  guards: Rule[],
  confinement: Confinement,
  ended: AbortSignal,
  stop: () => unknown,
): Promise<void> {
  const { 'child-pid': pid } = JSON.parse(status) as { 'child-pid': number };
  await keepGuards(pid, guards, confinement, ended).catch((error: Error) => {
    if (ended.aborted || !entryAt(`/proc/${pid}/root/dev`)) return;
    console.error(`The command was stopped: ${error.message}`);
    stop();
  });
}
