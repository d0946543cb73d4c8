import { Hono } from 'hono';
import { z } from 'zod';
import { type Tenuto, UsageError } from '../../../index';
import { readTextFile } from '../../../project/text-files';
import type { PlanView } from '../../shapes';
import { bodyOf } from '../input';

export function planRoutes({ plans }: Tenuto): Hono {
  const read = async (name: string): Promise<PlanView> => {
    const status = await plans.status(name);
    return {
      name,
      status,
      draft: status.pullRequest ? readTextFile(status.pullRequest, 'the draft') : undefined,
    };
  };
  const viewOf = (name: string): Promise<PlanView> =>
    read(name).catch(unlessUsage((problem) => ({ name, problem })));
  /** A name is never taken for a path here. */
  const known = async (name: string): Promise<string> => {
    if (!(await plans.names()).includes(name)) throw new UsageError(`there is no plan ${name}`);
    return name;
  };
  return new Hono()
    .get('/', async () => {
      const views: PlanView[] = [];
      for (const name of await plans.names().catch(unlessUsage(() => []))) views.push(await viewOf(name));
      return Response.json(views);
    })
    .get('/outlines', async () => Response.json(await plans.outlines().catch(unlessUsage(() => []))))
    .get('/:name/view', async ({ req }) => Response.json(await viewOf(await known(req.param('name')))))
    .post('/:name/done', async (c) => {
      const { line } = await bodyOf(c, z.object({ line: z.string() }));
      return c.json(await plans.done(line, await known(c.req.param('name'))));
    })
    .post('/:name/undo', async (c) => c.json(await plans.undo(await known(c.req.param('name')))));
}

/** A folder that is no repository has no plans, and a broken plan spoils no other. */
function unlessUsage<T>(instead: (problem: string) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof UsageError) return instead(error.message);
    throw error;
  };
}
