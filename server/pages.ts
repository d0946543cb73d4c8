import type { IncomingHttpHeaders } from 'node:http';

/** Another site can point a name of its own at this machine, but none of these. The port may be a tunnel's. */
const LOOPBACK_HOST = /^(127\.\d+\.\d+\.\d+|localhost|\[::1\])(:\d+)?$/i;

/** Browsers connect to none of these: they are among the "bad ports" of the Fetch standard. */
export const PORTS_CLOSED_TO_PAGES = [
  6665, 6666, 6668, 6669, 6566, 3659, 1719, 1720, 1723, 4045, 6667, 6697, 10080,
];

export function isLoopbackHost(host = ''): boolean {
  return LOOPBACK_HOST.test(host);
}

/** Whether a request is from a page of another site. Such a page may link here, and no more. */
export function isFromAnotherSite(headers: IncomingHttpHeaders): boolean {
  const { host, origin, 'sec-fetch-site': site = 'none', 'sec-fetch-dest': destination } = headers;
  if (!isLoopbackHost(host) || (origin !== undefined && origin !== `http://${host}`)) return true;
  return site !== 'none' && site !== 'same-origin' && destination !== 'document';
}
