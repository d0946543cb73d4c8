import { z } from 'zod';
import { choicesOf } from '../../display/schedule';
import { whenOf } from '../../display/words';
import { isTruthy } from '../../interpreter/values';
import { clientOperation } from '../operation';

/** A shape has no maps, so a model gives parameters as a list. */
export const paramsSchema = z.array(z.object({ name: z.string(), value: z.string() }));

/** A flow's parameter gives it as text. */
export const flagSchema = z.json().default(false).transform(isTruthy);

export function paramsOf(given: z.infer<typeof paramsSchema>): Record<string, string> {
  return Object.fromEntries(given.map(({ name, value }) => [name, value]));
}

export const startFlow = clientOperation(
  { flow: z.string(), params: paramsSchema, unattended: flagSchema },
  async (client, { flow, params, unattended }) =>
    (
      await client.start(flow, {
        params: paramsOf(params),
        unattended,
      })
    ).id,
);

export const scheduleFlow = clientOperation(
  { flow: z.string(), params: paramsSchema },
  async ({ schedules }, { flow, params }) => {
    const added = await schedules.add(flow, { params: paramsOf(params) });
    return [
      `Saved as ${flow}, and scheduled as ${added.id}: ${whenOf(added)}`,
      ...choicesOf(added),
      ...added.warnings,
    ].join('\n');
  },
);
