import { type Context, Hono } from 'hono';
import { z } from 'zod';
import type { SteeringReceipt, Tenuto } from '../../../index';
import { bodyOf } from '../input';

const by = 'dashboard';

const tellSchema = z.object({ text: z.string(), step: z.string().optional(), all: z.boolean().optional() });

export function steeringRoutes(tenuto: Tenuto): Hono {
  return new Hono()
    .post('/:id/tell', async (c) => {
      const { text, ...to } = await bodyOf(c, tellSchema);
      return respond(c, await (await tenuto.find(c.req.param('id'))).tell(text, { ...to, by }));
    })
    .post('/:id/pause', async (c) => respond(c, await (await tenuto.find(c.req.param('id'))).pause({ by })))
    .post('/:id/unpause', async (c) =>
      respond(c, await (await tenuto.find(c.req.param('id'))).unpause({ by })),
    );
}

function respond(c: Context, receipt: SteeringReceipt): Response {
  return receipt.taken ? c.json(receipt) : c.json({ error: { message: receipt.reason } }, 409);
}
