import { Hono } from 'hono';
import { z } from 'zod';
import type { Tenuto } from '../../../index';
import {
  addEndpoint,
  changeEndpoint,
  listEndpoints,
  removeEndpoint,
} from '../../../project/agents/endpoints';
import { listAgents } from '../../../project/agents/list';
import { endpointSchema } from '../../../project/settings/types';
import { bodyOf } from '../input';

const additionSchema = endpointSchema.extend({ name: z.string(), force: z.boolean().optional() });

export function agentRoutes({ workspace }: Tenuto): Hono {
  return new Hono()
    .get('/', (c) => c.json(listAgents(workspace)))
    .post('/', async (c) => {
      const { name, force, ...endpoint } = await bodyOf(c, additionSchema);
      return c.json(addEndpoint(workspace, name, endpoint, { force }), 201);
    })
    .get('/endpoints', (c) => c.json(listEndpoints(workspace)))
    .post('/endpoints/:name', async (c) =>
      c.json(changeEndpoint(workspace, c.req.param('name'), await bodyOf(c, endpointSchema))),
    )
    .post('/endpoints/:name/remove', (c) => c.json(removeEndpoint(workspace, c.req.param('name'))));
}
