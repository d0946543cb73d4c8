import type { WorkerFeatures } from '../activities/features';
import { FEATURES } from '.';
import { cleanUp } from './clean-up';
import { notingOwnWork } from './events/file/own-work';
import { watchTriggers } from './events/triggers/resident';
import { CHAT_SERVICES } from './events/chat/post';
import { serveChats } from './events/chat/resident';
import { OPERATIONS } from './operations';
import { messageHook } from './plans/message-tool';
import { searchHook } from './search/lookups/tools';
import { RECORDER } from './snapshots/recorder';

export const WORKER_FEATURES: WorkerFeatures = {
  ...FEATURES,
  operations: () => OPERATIONS,
  toolHooks: [messageHook, searchHook],
  files: notingOwnWork(RECORDER),
  residents: { triggers: watchTriggers, chats: serveChats },
  notifyServices: CHAT_SERVICES,
  cleanUp,
};
