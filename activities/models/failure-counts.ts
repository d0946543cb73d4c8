import { Context } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';

/** What has gone wrong for one turn. Temporal's count of attempts has rate limits and lost workers in it too. */
export interface FailureCounts {
  failures: number;
  /** The failures in which a reply began and then stood still. */
  stalls: number;
}

const turns = new LRUCache<string, FailureCounts>({ max: 10_000 });

/** As this worker has seen them. The caller adds to them. */
export function failureCountsOfThisTurn(): FailureCounts {
  const { workflowExecution, activityId } = Context.current().info;
  const key = `${workflowExecution?.runId}/${activityId}`;
  const counts = turns.get(key) ?? { failures: 0, stalls: 0 };
  turns.set(key, counts);
  return counts;
}
