import type { Value } from '../dsl/compiled-flow';
import type { QueueTicket } from './queues';

export const USER_ACTIVITY_WORKFLOW = 'tenuto:activity';

/** What an `activity:` step asks of the user's own worker. */
export interface UserActivityCall {
  activity: string;
  queue: string;
  args: Value[];
  timeoutMs: number;
  heartbeatMs?: number;
  retries: number;
}

export interface UserActivityInput extends UserActivityCall {
  /** The run that wants it. */
  caller: Pick<QueueTicket, 'run' | 'chain'>;
}
