import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { findQuestion, type Question, type RunHandle, type Tenuto, UsageError } from '../../../index';
import { RUN_STATUSES } from '../../../protocol/run';
import type { FlowEdit } from '../../shapes';
import { FlowFolder } from '../flow-folder';
import { bodyOf, queryOf } from '../input';
import { diffFor } from '../run-diff';
import { startOnce } from '../start-once';

const filterSchema = z.object({
  project: z.string().optional(),
  flow: z.string().optional(),
  status: z.enum(RUN_STATUSES).optional(),
  limit: z.coerce.number().int().positive().default(200),
});

const startSchema = z.object({
  path: z.string(),
  params: z.record(z.string(), z.string()).optional(),
  id: z.string().optional(),
});

const answerSchema = z.object({
  question: z.string().optional(),
  askedAt: z.string().optional(),
  decision: z.enum(['approve', 'reject', 'retry']).optional(),
  note: z.string().optional(),
  text: z.string().optional(),
});

const resumeSchema = z.object({
  from: z.string().optional(),
  skip: z.boolean().optional(),
  edited: z.boolean().optional(),
});

export function runRoutes(tenuto: Tenuto): Hono {
  return new Hono()
    .get('/', async (c) => {
      const { limit, ...filter } = queryOf(c, filterSchema);
      const keys = Object.keys(filter) as (keyof typeof filter)[];
      const runs = await tenuto.list(keys.length > 0 ? {} : { limit });
      return Response.json(
        runs.filter((run) => keys.every((key) => run[key] === filter[key])).slice(0, limit),
      );
    })
    .post('/', async (c) => {
      const { path, params, id } = await bodyOf(c, startSchema);
      const file = new FlowFolder(tenuto.workspace).locate(path);
      if (id === undefined) return c.json({ id: (await tenuto.start(file, { params })).id }, 201);
      return c.json({ id }, (await startOnce(tenuto, id, file, params)) ? 201 : 200);
    })
    .get('/:id', async ({ req }) => Response.json(await (await tenuto.find(req.param('id'))).status()))
    .get('/:id/questions/:question', async ({ req }) => {
      const handle = await tenuto.find(req.param('id'));
      return Response.json(await openQuestion(handle, req.param('question'), req.query('askedAt')));
    })
    .get('/:id/questions/:question/diff', async (c) =>
      c.json({ diff: await diffFor(tenuto, c.req.param('id'), c.req.param('question')) }),
    )
    .post('/:id/answer', async (c) => {
      const { askedAt, ...reply } = await bodyOf(c, answerSchema);
      const handle = await tenuto.find(c.req.param('id'));
      if (askedAt) await openQuestion(handle, reply.question, askedAt);
      const receipt = await handle.answer({ ...reply, by: 'dashboard' });
      return receipt.taken ? c.json(receipt) : c.json({ error: { message: receipt.reason } }, 409);
    })
    .post('/:id/cancel', async (c) => {
      const { id } = await (await tenuto.find(c.req.param('id'))).cancel({ wait: false });
      return c.json({ id });
    })
    .post('/:id/force-cancel', async (c) => {
      const { id } = await (await tenuto.find(c.req.param('id'))).cancel({ force: true });
      return c.json({ id });
    })
    .get('/:id/edit', async (c) => {
      const edit = await tenuto.editedFlow(c.req.param('id'));
      const shown: FlowEdit | undefined = edit && ('problem' in edit ? edit : { file: edit.file });
      return c.json(shown ?? null);
    })
    .post('/:id/resume', async (c) => {
      const { edited, ...options } = await bodyOf(c, resumeSchema);
      const edit = edited ? await tenuto.editedFlow(c.req.param('id')) : undefined;
      if (edit && 'problem' in edit) throw new UsageError(edit.problem);
      // The dashboard's shell has nothing to do with the run.
      const { id } = await tenuto.resume(c.req.param('id'), {
        ...options,
        flow: edit?.flow,
        ownVariables: true,
      });
      return c.json({ id });
    });
}

/** A later run with the same id numbers its questions from 1 again. `askedAt` tells them apart. */
async function openQuestion(handle: RunHandle, wanted?: string, askedAt?: string): Promise<Question> {
  const question = findQuestion((await handle.status()).questions, wanted);
  if (typeof question === 'string') throw new HTTPException(409, { message: question });
  if (askedAt && question.askedAt !== askedAt)
    throw new HTTPException(409, { message: `${handle.id} has been started again, and asks anew` });
  return question;
}
