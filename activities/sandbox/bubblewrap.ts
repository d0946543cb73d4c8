import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Variables } from '../../project/variables';
import { bubblewrapOptions } from './bubblewrap-options';
import type { Confinement } from './confinement';
import { guardsAmong, keepGuards } from './guards';
import { localPorts } from './network/hosts';
import type { Exits } from './network/proxy';
import { withProxy } from './network/variables';
import { entryAt, isWithin, realPath } from './paths';
import { inOrder, rulesFor } from './rules';
import { privateTempOptions } from './temp-folders';

const PROXY_PORT = 31280;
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
  const assignments = Object.entries(withProxy(variables, PROXY_PORT));
  const { network, argv } = confinement;
  const ports = [...new Set([PROXY_PORT, ...localPorts(network)])];
  const visible = confinement.rules.filter(({ access }) => access !== 'none').map(({ path }) => path);
  const temp = privateTempOptions([
    ...visible,
    process.execPath,
    __dirname,
    argv[0] ?? '',
    ...Object.values(variables),
  ]);
  for (let attempt = 1; ; attempt++) {
    const rules = inOrder([...confinement.rules, ...rulesFor('none', openSockets())]);
    const options = [
      ...bubblewrapOptions({ ...confinement, rules }, temp),
      ...assignments.flatMap((pair) => ['--setenv', ...pair]),
    ];
    const inside = ['/bin/sh', '-c', PRELUDE, 'sh', process.execPath, OPEN_PORTS, ports.join(), ...argv];
    const guards = guardsAmong(rules);
    // The options hold secrets, so they go by a pipe, where `ps` does not show them.
    const child = spawn(confinement.program, ['--args', '4', '--info-fd', '6', ...inside], {
      env: {},
      stdio: ['inherit', 'inherit', 'pipe', 'ipc', 'pipe', process.stderr.fd, 'pipe'],
    });
    (child.stdio[4] as Writable)
      .on('error', () => undefined)
      .end(options.map((option) => `${option}\0`).join(''));
    const info = text(child.stdio.at(6) as Readable);
    const ended = new AbortController();
    const guard = async (): Promise<void> => {
      const { 'child-pid': pid } = JSON.parse(await info) as { 'child-pid': number };
      await keepGuards(pid, guards, confinement, ended.signal).catch((error: Error) => {
        if (ended.signal.aborted || !entryAt(`/proc/${pid}/root/dev`)) return;
        console.error(`The command was stopped: ${error.message}`);
        child.kill('SIGKILL');
      });
    };
    let opened = 0;
    child.on('message', (port: number, listener: Server) => {
      if (++opened === ports.length) void guard();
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

/** A read-only mount does not keep a program from a socket, and Docker, D-Bus or tmux would run anything for it. */
function openSockets(): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm) ?? [];
  return [...new Set(paths)]
    .map((path) => realPath(path))
    .filter((path) => entryAt(path)?.isSocket() && !isWithin(path, '/dev'));
}
