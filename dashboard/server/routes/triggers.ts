import { Hono } from 'hono';
import type { Tenuto } from '../../../index';

export function triggerRoutes(tenuto: Tenuto): Hono {
  return new Hono()
    .get('/', async () => Response.json(await tenuto.triggers.list()))
    .post('/:id/remove', async (c) => c.json(await tenuto.triggers.remove(c.req.param('id'))));
}
