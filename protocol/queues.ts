export const QUEUE_WORKFLOW = 'tenuto:queue';
export const JOIN_SIGNAL = 'tenuto:join';
export const ADMIT_SIGNAL = 'tenuto:turn';

/** A run's memo has a `Standing` under this key while it waits in a queue. */
export const QUEUE_MEMO_KEY = 'tenuto:queue';

export interface QueueMemo {
  name: string;
  priority: number;
}

/** A run's request for a place. */
export interface QueueTicket {
  run: string;
  /** Its first Temporal run id. A run that is resumed has another, and lines up anew. */
  chain: string;
  priority: number;
  startedAt: number;
  /** Changes how many run at once. */
  concurrency?: number;
}

type Ranked = Pick<QueueTicket, 'priority' | 'startedAt'>;

export function byPriority(left: Ranked, right: Ranked): number {
  return right.priority - left.priority || left.startedAt - right.startedAt;
}
