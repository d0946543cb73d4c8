import { execFile } from 'node:child_process';
import { openSync, readSync } from 'node:fs';
import { createServer, isIPv4, type Server, type Socket, SocketAddress } from 'node:net';
import { ifPresent } from '../storage/files';

const ROOT = 0;
/** A table that changes while it is read may leave a row out. */
const LOOKS = 3;

/** Linux's tables of TCP sockets. Once open, they show this network and its users from inside any namespace. */
export function openSocketTables(): number[] {
  return ['tcp', 'tcp6'].flatMap((name) => ifPresent(() => openSync(`/proc/self/net/${name}`, 'r')) ?? []);
}

/** Tells which user is at the other end of a connection from this machine. */
export class Peers {
  constructor(
    private readonly owner: number,
    /** With none, as on macOS, `lsof` is asked. */
    private readonly tables: number[],
  ) {}

  /** Root counts too: it can read the owner's files anyway, and under WSL it relays for the owner's browser. */
  async isOwner({ remoteAddress, remotePort, localAddress, localPort }: Socket): Promise<boolean> {
    if (!remoteAddress || !remotePort || !localAddress || !localPort) return false;
    const connection = `${endpoint(remoteAddress, remotePort)}->${endpoint(localAddress, localPort)}`;
    if (this.tables.length === 0) return (await this.listedByLsof(remotePort)).includes(`n${connection}`);
    for (let look = 0; look < LOOKS; look++) {
      const user = this.userInTables(connection, remotePort);
      if (user !== undefined) return user === this.owner || user === ROOT;
    }
    return false;
  }

  private userInTables(connection: string, port: number): number | undefined {
    const hint = `:${port.toString(16).toUpperCase().padStart(4, '0')} `;
    for (const table of this.tables) {
      for (const row of readTable(table).filter((one) => one.includes(hint))) {
        const [, from = '', to = '', , , , , user, , inode] = row.trim().split(/ +/);
        // A socket that its process has closed has no inode, and may be listed as root's.
        if (inode !== '0' && `${endpointIn(from)}->${endpointIn(to)}` === connection) return Number(user);
      }
    }
    return undefined;
  }

  private listedByLsof(port: number): Promise<string[]> {
    const program = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
    const args = ['-nP', '-Fn', '-a', `-u${this.owner},${ROOT}`, `-iTCP:${port}`];
    // It fails when it finds nothing.
    return new Promise((resolve) => execFile(program, args, (_, stdout) => resolve(stdout.split('\n'))));
  }
}

/** A server that reads nothing from a connection until it is admitted, and resets every other. */
export function admitting(
  admits: (socket: Socket) => Promise<boolean>,
  serve: (socket: Socket) => void,
): Server {
  return createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
    socket.on('error', () => undefined);
    void admits(socket).then((isAdmitted) =>
      isAdmitted ? serve(socket.resume()) : socket.resetAndDestroy(),
    );
  });
}

/** An IPv6 socket has its own way to write an IPv4 address. */
export function plainAddress(address: string): string {
  return address.replace(/^::ffff:(?=.*\.)/, '');
}

function endpoint(address: string, port: number): string {
  const plain = plainAddress(address);
  return `${isIPv4(plain) ? plain : `[${plain}]`}:${port}`;
}

/** The tables have an address as 32-bit words in hexadecimal, each with its low byte first. */
function endpointIn(field: string): string {
  const [words = '', port = ''] = field.split(':');
  const bytes = Buffer.from(words, 'hex').swap32();
  const groups = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  const address =
    bytes.length === 4 ? bytes.join('.') : new SocketAddress({ address: groups, family: 'ipv6' }).address;
  return endpoint(address, parseInt(port, 16));
}

function readTable(fd: number): string[] {
  const chunk = Buffer.allocUnsafe(64 * 1024);
  for (let text = ''; ;) {
    const length = readSync(fd, chunk, 0, chunk.length, text.length);
    if (length === 0) return text.split('\n');
    text += chunk.toString('latin1', 0, length);
  }
}
