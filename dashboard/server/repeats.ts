import type { MiddlewareHandler } from 'hono';

/**
 * A page's request that repeats one still under way gets that one's response, and does nothing itself.
 * A script sends no `Origin`, and may well mean to start the same run twice.
 */
export function joinRepeats(): MiddlewareHandler {
  const underWay = new Map<string, Promise<Response>>();
  return async (c, next) => {
    if (!c.req.header('origin')) return next();
    const key = `${c.req.path} ${await c.req.text()}`;
    const earlier = underWay.get(key);
    if (earlier) return (await earlier).clone();
    const response = next().then(() => c.res.clone());
    underWay.set(key, response);
    await response.finally(() => underWay.delete(key));
  };
}
