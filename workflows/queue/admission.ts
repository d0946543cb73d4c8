import { defineSignal, upsertMemo, workflowInfo } from '@temporalio/workflow';
import { ADMIT_SIGNAL, QUEUE_MEMO_KEY, type QueueMemo, type QueueTicket } from '../../protocol/queues';
import type { QueueRequest } from '../../protocol/schemas';
import { activity } from '../activity';
import { onSignal, until } from '../ordering';

/** Joins the queue, and waits there. */
export async function awaitAdmission({ name, priority, concurrency }: QueueRequest): Promise<void> {
  const { workflowId: run, firstExecutionRunId: chain, startTime } = workflowInfo();
  let isAdmitted = false;
  onSignal(defineSignal<[string]>(ADMIT_SIGNAL), (admitted) => {
    isAdmitted ||= admitted === chain;
  });
  upsertMemo({ [QUEUE_MEMO_KEY]: { name, priority } satisfies QueueMemo });
  const ticket: QueueTicket = { run, chain, priority, concurrency, startedAt: startTime.getTime() };
  await activity('joinQueue', { name, ticket }, `join the queue ${name}`);
  await until(() => isAdmitted);
  upsertMemo({ [QUEUE_MEMO_KEY]: null });
}
