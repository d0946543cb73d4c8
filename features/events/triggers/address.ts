import getPort, { portNumbers } from 'get-port';
import { UsageError } from '../../../project/errors';
import { digest } from '../../../storage/digest';
import type { Address } from './definition';

export const BODY_BYTES = 1024 * 1024;
export const DELIVERIES_A_MINUTE = 300;
export const MOST_WAITING = 10_000;

const LOOPBACK = '127.0.0.1';
/** Below those that systems give to outgoing connections, so it is still free after a reboot. */
const PORTS = { first: 20_000, count: 10_000 };

/** A free one, that other folders are unlikely to choose while its worker is down. */
export async function newAddress(folder: string, taken: number[]): Promise<Address> {
  const first = PORTS.first + (parseInt(digest(folder, 8), 16) % PORTS.count);
  const port = await getPort({ host: LOOPBACK, port: portNumbers(first, first + 100), exclude: taken });
  return { host: LOOPBACK, port };
}

/** `8080`, `0.0.0.0:8080` or `[::1]:8080`. */
export function parseAddress(text: string): Address {
  const [, inBrackets, plain, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]+)):)?(\d{1,5})$/i.exec(text) ?? [];
  if (!(Number(port) >= 1 && Number(port) <= 65_535))
    throw new UsageError(`${text} is no address to listen at. Write a port, or HOST:PORT`);
  return { host: inBrackets ?? plain ?? LOOPBACK, port: Number(port) };
}

export function urlOf({ host, port }: Address, flow: string): string {
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}/hooks/${encodeURIComponent(flow)}`;
}

/** The flow that a request's path names. */
export function flowAt(path: string): string | undefined {
  const name = /^\/hooks\/([^/?]+)\/?(?:\?|$)/.exec(path)?.[1];
  try {
    return name && decodeURIComponent(name);
  } catch {
    return undefined;
  }
}
