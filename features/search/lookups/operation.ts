import { z } from 'zod';
import { workerOperation } from '../../operation';
import { MODES } from '../ranking/rank';
import { askerIn } from './askers';
import { lookUp } from './process';

const TIMEOUT_MS = 3_600_000;

/** `tenuto:search(query=…)` gives the list that `tenuto search --json` prints. */
export const search = workerOperation(
  {
    query: z.string(),
    path: z.string().optional(),
    limit: z.coerce.number().int().min(1).max(1000).default(10),
    mode: z.enum(MODES).optional(),
  },
  async (activity, input) => (await lookUp('search', input, askerIn(activity), TIMEOUT_MS)).hits,
);
