import { Hono } from 'hono';
import { z } from 'zod';
import type { Tenuto } from '../../../index';
import { addEndpoint } from '../../../project/agents/endpoints';
import { listAgents } from '../../../project/agents/list';
import { bodyOf } from '../input';

const endpointSchema = z.object({
  name: z.string(),
  url: z.string(),
  model: z.string().optional(),
  keyVariable: z.string().optional(),
  price: z.object({ input: z.number(), output: z.number() }).optional(),
  force: z.boolean().optional(),
});

export function agentRoutes({ workspace }: Tenuto): Hono {
  return new Hono()
    .get('/', (c) => c.json(listAgents(workspace)))
    .post('/', async (c) => {
      const { name, force, ...endpoint } = await bodyOf(c, endpointSchema);
      return c.json(addEndpoint(workspace, name, endpoint, { force }), 201);
    });
}
