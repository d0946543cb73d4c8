import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { inMegabytes, MAX_FILE_BYTES } from '../../dsl';
import { StoppedError, type Tenuto, TenutoError } from '../../index';
import { feeds } from './feeds';
import { type Access, guard, headers } from './guard';
import { page } from './page';
import { joinRepeats } from './repeats';
import { agentRoutes } from './routes/agents';
import { codeRoutes } from './routes/code';
import { costRoutes } from './routes/cost';
import { flowRoutes } from './routes/flows';
import { planRoutes } from './routes/plans';
import { runRoutes } from './routes/runs';
import { scheduleRoutes } from './routes/schedules';
import { searchRoutes } from './routes/search';
import { steeringRoutes } from './routes/steering';
import { triggerRoutes } from './routes/triggers';

/** Room for the largest flow, as JSON. */
const MAX_BODY_BYTES = 2 * MAX_FILE_BYTES;

export function createApp(tenuto: Tenuto, access: Access, startEngine: () => Promise<void>): Hono {
  const tooBig = (): never => {
    throw new HTTPException(413, { message: `a request may have up to ${inMegabytes(MAX_BODY_BYTES)}` });
  };
  return new Hono()
    .use(headers, guard(access))
    .post('*', bodyLimit({ maxSize: MAX_BODY_BYTES, onError: tooBig }), joinRepeats())
    .route('/api/live', feeds(tenuto))
    .route('/api/runs', runRoutes(tenuto))
    .route('/api/runs', steeringRoutes(tenuto))
    .route('/api/code', codeRoutes(tenuto))
    .route('/api/flows', flowRoutes(tenuto))
    .route('/api/plans', planRoutes(tenuto))
    .route('/api/schedules', scheduleRoutes(tenuto))
    .route('/api/triggers', triggerRoutes(tenuto))
    .route('/api/cost', costRoutes(tenuto))
    .route('/api/agents', agentRoutes(tenuto))
    .route('/api/search', searchRoutes(tenuto))
    .post('/api/engine/start', async (c) => c.json(await startEngine().then(() => ({}))))
    .route('/', page(access.token))
    .notFound((c) => c.json({ error: { message: `there is no ${c.req.method} ${c.req.path}` } }, 404))
    .onError((error, c) => c.json({ error: { message: error.message } }, statusOf(error)));
}

function statusOf(error: Error): HTTPException['status'] {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof StoppedError) return 503;
  return error instanceof TenutoError ? 400 : 500;
}
