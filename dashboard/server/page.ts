import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { DIST } from '../../storage/package';

/** Where the build puts the page. */
const ROOT = join(DIST, 'dashboard', 'page');

/** Scripts, styles and fonts have the token in their path, so that what they load in turn has it too. */
export function page(token: string): Hono {
  const prefix = `/page/${token}`;
  return new Hono()
    .get('/', async (c) => {
      const html = await readFile(join(ROOT, 'index.html'), 'utf8');
      return c.html(html.replaceAll('"./assets/', `"${prefix}/assets/`), 200, {
        'cache-control': 'no-store',
      });
    })
    .get(`${prefix}/*`, serveStatic({ root: ROOT, rewriteRequestPath: (path) => path.slice(prefix.length) }));
}
