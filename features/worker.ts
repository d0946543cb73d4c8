import type { WorkerFeatures } from '../activities/features';
import { FEATURES } from '.';
import { OPERATIONS } from './operations';
import { messageHook } from './plans/message-tool';

export const WORKER_FEATURES: WorkerFeatures = {
  ...FEATURES,
  operations: () => OPERATIONS,
  toolHooks: [messageHook],
};
