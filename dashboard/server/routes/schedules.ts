import { Hono } from 'hono';
import type { Tenuto } from '../../../index';

export function scheduleRoutes({ schedules }: Tenuto): Hono {
  return new Hono()
    .get('/', async (c) => c.json(await schedules.list()))
    .post('/:id/pause', async (c) => c.json(await schedules.pause(c.req.param('id'))))
    .post('/:id/resume', async (c) => c.json(await schedules.resume(c.req.param('id'))))
    .post('/:id/trigger', async (c) => c.json({ id: await schedules.trigger(c.req.param('id')) }))
    .post('/:id/remove', async (c) => c.json({ id: await schedules.remove(c.req.param('id')) }));
}
