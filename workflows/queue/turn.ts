import { condition, defineSignal, setHandler, upsertMemo, workflowInfo } from '@temporalio/workflow';
import { QUEUE_MEMO_KEY, type Standing, type Ticket, TURN_SIGNAL } from '../../protocol/queues';
import type { QueueRequest } from '../../protocol/schemas';
import { activity } from '../schedule';

/** Joins the queue, and waits there. A run keeps its place through continue-as-new. */
export async function awaitTurn({ name, priority, concurrency }: QueueRequest): Promise<void> {
  const {
    workflowId: run,
    firstExecutionRunId: chain,
    startTime,
    continuedFromExecutionRunId,
  } = workflowInfo();
  if (continuedFromExecutionRunId) return;
  let isAdmitted = false;
  setHandler(defineSignal<[string]>(TURN_SIGNAL), (admitted) => {
    isAdmitted ||= admitted === chain;
  });
  upsertMemo({ [QUEUE_MEMO_KEY]: { name, priority } satisfies Standing });
  const ticket: Ticket = { run, chain, priority, concurrency, startedAt: startTime.getTime() };
  await activity('joinQueue', { name, ticket }, `join the queue ${name}`);
  await condition(() => isAdmitted);
  upsertMemo({ [QUEUE_MEMO_KEY]: null });
}
