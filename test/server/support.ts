import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
} from 'node:fs';
import { type Agent, type OutgoingHttpHeaders, request } from 'node:http';
import { join } from 'node:path';
import { Home } from '../../storage/home';
import type { World } from '../support/world';

const NOBODY = 65534;

export const APPROVE = ['--name', 'answer', '--input', '{"decision":"approve"}'];

/** Only root can be a second user. */
export const asRoot = (name: string, body: () => Promise<void>) =>
  process.getuid!() === 0 ? test(name, body) : test.skip(`${name} (needs root, to be a second user)`, body);

/** Runs a program as another user, who may not be able to reach it by its path. */
export async function asStranger(program: string, args: string[]) {
  const fd = openSync(program, 'r');
  const child = spawn('/proc/self/fd/3', args, {
    uid: NOBODY,
    gid: NOBODY,
    cwd: '/',
    env: { HOME: '/nonexistent' },
    stdio: ['ignore', 'pipe', 'pipe', fd],
  });
  closeSync(fd);
  let output = '';
  for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (text) => (output += text));
  const [code] = await once(child, 'close');
  return { code, output };
}

/** The status of the reply, or the code of the error. */
export async function strangerFetches(url: string, method = 'GET') {
  const script = `require('http').request(process.argv[1], { method: '${method}', agent: false })
    .on('response', (reply) => console.log(String(reply.resume().statusCode)))
    .on('error', (error) => console.log(error.code))
    .end()`;
  return (await asStranger(process.execPath, ['-e', script, url])).output.trim();
}

/** Unlike `fetch`, it sends any `Host`. */
export async function statusOf(url: string, headers: OutgoingHttpHeaders, method = 'GET', agent?: Agent) {
  const [reply] = await once(request(url, { method, headers, agent }).end(), 'response');
  await once(reply.resume(), 'end');
  return reply.statusCode as number;
}

/** The world's PATH, less some programs. */
export function pathWithout(world: World, ...names: string[]) {
  const [from, to] = [world.env.PATH!, join(world.root, `without-${names.join('-')}`)];
  if (mkdirSync(to, { recursive: true }))
    for (const name of readdirSync(from))
      if (!names.includes(name)) symlinkSync(join(from, name), join(to, name));
  return to;
}

export function stateOf(home: string) {
  return new Home(home).server.state()!;
}

export function parentOf(pid: number) {
  return Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(pid)]));
}

/** The ports that a process listens on in this network. */
export function portsOf(pid: number) {
  const sockets = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return [];
    }
  });
  const rows = readFileSync('/proc/self/net/tcp', 'utf8')
    .split('\n')
    .map((row) => row.trim().split(/ +/));
  const own = rows.filter((row) => row[3] === '0A' && sockets.includes(`socket:[${row[9]}]`));
  return [...new Set(own.map((row) => parseInt(row[1].split(':')[1], 16)))].sort();
}
