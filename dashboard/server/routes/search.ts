import { Hono } from 'hono';
import { z } from 'zod';
import { CodeIndex, MODES } from '../../../features/search';
import type { Tenuto } from '../../../index';
import { queryOf } from '../input';

const searchSchema = z.object({
  query: z.string(),
  mode: z.enum(MODES).optional(),
  limit: z.coerce.number().int().min(1).max(100).optional(),
});

export function searchRoutes({ workspace }: Tenuto): Hono {
  const index = new CodeIndex(workspace);
  // A second one, since a search would keep the first from answering.
  const watcher = new CodeIndex(workspace);
  return new Hono()
    .get('/', async (c) => {
      const { query, ...options } = queryOf(c, searchSchema);
      return c.json(await index.search(query, options));
    })
    .get('/index', async (c) => c.json(await watcher.status()));
}
