import { z } from 'zod';
import { patchForAgents } from '../activities/git/agent-patch';
import { teamOf } from '../project/team';
import { PULL_REQUEST_OPERATIONS } from './events/pull-requests/operations';
import { type FeatureOperation, workerOperation } from './operation';
import { PLAN_OPERATIONS } from './plans/operations';
import { search } from './search/lookups/operation';
import { SENTENCE_OPERATIONS } from './sentences/operations';

/** Every step that `tenuto:name(…)` can name. The compiler, the worker and a client job all go by this table. */
export const OPERATIONS: Record<string, FeatureOperation> = {
  ...PLAN_OPERATIONS,
  ...SENTENCE_OPERATIONS,
  ...PULL_REQUEST_OPERATIONS,
  search,
  /** For the library's flows of several agents. */
  team: workerOperation({ agents: z.string() }, (activity, { agents }) => teamOf(agents, activity)),
  /** For the library's reviews: a diff without the files that agents may not read. */
  'readable-diff': workerOperation({ diff: z.string() }, (activity, { diff }) =>
    patchForAgents(activity, diff),
  ),
};
