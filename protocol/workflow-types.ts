import { AGENT_WORKFLOW } from './names';
import { NOTIFY_WORKFLOW, SKIPS_WORKFLOW } from './notices';
import { QUEUE_WORKFLOW } from './queues';
import { USER_ACTIVITY_WORKFLOW } from './user-activities';

/** Any other type is a flow's name, whatever it looks like. */
export const OWN_WORKFLOWS = [
  AGENT_WORKFLOW,
  NOTIFY_WORKFLOW,
  SKIPS_WORKFLOW,
  QUEUE_WORKFLOW,
  USER_ACTIVITY_WORKFLOW,
];
