import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';

export interface Access {
  token: string;
  /** What the server listens on. */
  host: string;
}

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '::1'];
const SELF = ["'self'"];

/** Even if an agent's text got into the page as markup, it could run no script and reach no other server. */
export const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: SELF,
    styleSrc: [...SELF, "'unsafe-inline'"],
    imgSrc: [...SELF, 'data:'],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
  referrerPolicy: 'no-referrer',
  strictTransportSecurity: false,
});

/** The token is in no cookie, because a browser would send that to every port of the machine. */
export function guard({ token, host }: Access): MiddlewareHandler {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  // Another site can point a name of its own at this machine, but not an address.
  const isOurs = (name: string): boolean =>
    [...LOOPBACK_NAMES, host.toLowerCase()].includes(name) ||
    (!LOOPBACK_NAMES.includes(host) && isIP(name) > 0);

  return async ({ req }, next) => {
    const asked = req.header('host')?.toLowerCase() ?? '';
    if (!isOurs(asked.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1')))
      throw new HTTPException(403, { message: `the dashboard does not answer to the name ${asked}` });
    if (![undefined, `http://${asked}`].includes(req.header('origin')))
      throw new HTTPException(403, { message: 'the dashboard takes no requests from other sites' });
    const given =
      /^Bearer (.+)$/i.exec(req.header('authorization') ?? '')?.[1] ??
      req.query('token') ??
      /^\/page\/([^/]+)\//.exec(req.path)?.[1];
    if (!timingSafeEqual(digest(given ?? ''), digest(token)))
      throw new HTTPException(401, {
        message: 'open the address that `tenuto ui` printed: it has the token',
      });
    await next();
  };
}
