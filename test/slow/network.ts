import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

/** In the switch: each port leads to a socket file, which is the only way out of its network. */
const SWITCH = `
const [folder, ...ports] = process.argv.slice(1);
const pass = (port) => (inner) => stream.pipeline(inner, net.connect(folder + '/' + port), inner, () => {});
Promise.all(ports.map((port) => events.once(net.createServer(pass(port)).listen(port), 'listening'))).then(console.log);`;

const entering = ({ pid }: ChildProcess) => ['nsenter', '-t', `${pid}`, '-U', '-n', '--preserve-credentials'];

function ip(holder: ChildProcess, ...commands: string[]) {
  const [program, ...args] = [...entering(holder), 'ip', '-batch', '-'];
  execFileSync(program, args, { input: commands.join('\n') });
}

/** Machines as network namespaces, each with a cable to a switch that offers some ports of our own loopback. */
export class Network {
  private readonly holders: ChildProcess[] = [];
  private readonly servers: Server[] = [];

  async open(root: string, ports: string[]) {
    const folder = mkdtempSync(join(root, 'net-'));
    for (const port of ports) {
      const server = createServer((inner) =>
        pipeline(inner, connect(Number(port), '127.0.0.1'), inner, () => {}),
      );
      this.servers.push(server);
      await once(server.listen(join(folder, port)), 'listening');
    }
    await this.hold(['unshare', '-rn', process.execPath, '-e', SWITCH, folder, ...ports]);
  }

  /** It finds the ports at `gateway`. What follows `wrapper` runs on it. */
  async addMachine() {
    const [hub] = this.holders;
    const number = this.holders.length;
    const [cable, gateway] = [`cable${number}`, `10.77.${number}.1`];
    const machine = await this.hold([
      ...entering(hub),
      'unshare',
      '-n',
      'sh',
      '-c',
      'echo; exec sleep 86400',
    ]);
    ip(hub, `link add ${cable} type veth peer name eth0 netns ${machine.pid}`);
    ip(hub, `address add ${gateway}/24 dev ${cable}`, `link set ${cable} up`);
    ip(machine, `address add 10.77.${number}.2/24 dev eth0`, 'link set eth0 up', 'link set lo up');
    return {
      gateway,
      wrapper: entering(machine),
      /** Its packets vanish, and no connection is told. */
      unplug: () => ip(hub, `link set ${cable} down`),
      plugIn: () => ip(hub, `link set ${cable} up`),
    };
  }

  close() {
    for (const holder of this.holders) holder.kill('SIGKILL');
    for (const server of this.servers) server.close();
  }

  private async hold([program, ...args]: string[]) {
    const holder = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    this.holders.push(holder);
    await once(holder.stdout, 'data');
    return holder;
  }
}
