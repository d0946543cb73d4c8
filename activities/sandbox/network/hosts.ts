import { BlockList, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { PackageRules } from '../packages/registry';

/** Loopback, "any address", and link-local, where a cloud machine is handed its credentials. */
const LOCAL_NETWORKS = ['127.0.0.0/8', '0.0.0.0/8', '169.254.0.0/16', '::/127', 'fe80::/10', 'fd00:ec2::/32'];
const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Where a connection goes. `host` is as a URL has it: lower case, with an IPv6 address in brackets. */
export interface Target {
  host: string;
  port: number;
}

/** Where one sandboxed command may connect. */
export interface NetworkRules {
  /** Patterns from the setting `allow.hosts`. */
  hosts: string[];
  /** Servers on this machine. */
  ports: number[];
  /** Model services and package registries. The user's own settings name them, so they may be at any address. */
  services: Target[];
  /** For a program: its model services, and the folder of the `RequestHold` on them. */
  hold?: { services: Target[]; folder: string };
  /** How to find the other hosts that packages come from. */
  packages: PackageRules;
  /** Patterns of hosts that are refused with no question, such as a program's telemetry. */
  unwanted: string[];
  /** Tenuto's own servers: their ports on this machine, and the host of a cluster elsewhere. */
  own: { ports: number[]; host?: string };
  /** The folder of the run's `Verdicts`. */
  verdicts: string;
  /** How long a connection waits for a person. */
  waitMs: number;
  /** The step's spool, which notes the hosts that it has waited for in vain. */
  step: string;
  /** The file of `NetworkEvent`s. */
  log: string;
}

export function targetOf(url: string): Target {
  const { hostname, port, protocol } = new URL(url);
  return { host: hostname.replace(/\.$/, ''), port: Number(port) || (protocol === 'http:' ? 80 : 443) };
}

export function isAt(url: string, target: Target): boolean {
  const { host, port } = targetOf(url);
  return host === target.host && port === target.port;
}

/** Without the brackets of an IPv6 address. */
export function bare(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

/** A pattern is `example.com`, `*.example.com` for all below it, or `*`. It may end in `:port`. */
export function matchesHost(patterns: string[], { host, port }: Target): boolean {
  return patterns.some((pattern) => {
    const [, name = '', only] = /^(.*?)(?::(\d+))?$/.exec(pattern.toLowerCase()) ?? [];
    const fits = name.startsWith('*') ? host.endsWith(name.slice(1)) : host === name;
    return fits && (only === undefined || Number(only) === port);
  });
}

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

/** The ports of this machine that the command may reach as `localhost`. */
export function localPorts({ ports, services, own }: NetworkRules): number[] {
  const ofServices = services.filter(({ host }) => isLoopback(host)).map(({ port }) => port);
  return [...new Set([...ports, ...ofServices])].filter((port) => !own.ports.includes(port));
}

/** Tells the addresses that no entry of `allow.hosts`, and no person's answer, can open. */
export function closedAddresses(others: string[]): (address: string) => boolean {
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');
  const closed = new BlockList();
  for (const [network = '', bits] of LOCAL_NETWORKS.map((one) => one.split('/')))
    closed.addSubnet(network, Number(bits), familyOf(network));
  const own = Object.values(networkInterfaces()).flatMap((entries = []) =>
    entries.map(({ address }) => address),
  );
  for (const address of [...own, ...others]) closed.addAddress(address, familyOf(address));
  return (address) => closed.check(address, familyOf(address));
}
