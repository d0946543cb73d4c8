import {
  continueAsNew,
  defineSignal,
  getExternalWorkflowHandle,
  patched,
  workflowInfo,
} from '@temporalio/workflow';
import { FORMAT_MARKER } from '../../protocol/names';
import { ADMIT_SIGNAL, byPriority, JOIN_SIGNAL, type QueueTicket } from '../../protocol/queues';
import { activity } from '../activity';
import { isHistoryOver, SUGGESTED_SIZE } from '../history-size';
import { inOrder, isIdle, onSignal, until } from '../ordering';

interface QueueState {
  concurrency: number;
  holders: QueueTicket[];
  waiting: QueueTicket[];
}

/** One named queue of a project. It lasts for as long as a run is in it. */
export function keepQueue(queue: QueueState = { concurrency: 1, holders: [], waiting: [] }): Promise<void> {
  if (!patched(FORMAT_MARKER)) return serve(queue, () => workflowInfo().continueAsNewSuggested);
  return inOrder(() => serve(queue, () => isHistoryOver(SUGGESTED_SIZE)));
}

async function serve(queue: QueueState, isHistoryFull: () => boolean): Promise<void> {
  const { waiting } = queue;
  const holders = new Set<QueueTicket>();

  /** A holder never reports back. Its place is free once its workflow has closed, in whatever way. */
  async function admit(ticket: QueueTicket): Promise<void> {
    holders.add(ticket);
    // It may have been cancelled while it waited.
    await getExternalWorkflowHandle(ticket.run)
      .signal(ADMIT_SIGNAL, ticket.chain)
      .catch(() => undefined);
    await activity('awaitEnd', ticket, ticket.run).catch(() => undefined);
    holders.delete(ticket);
  }

  for (const ticket of queue.holders) void admit(ticket);
  onSignal(defineSignal<[QueueTicket]>(JOIN_SIGNAL), (ticket) => {
    if ([...holders, ...waiting].some(({ chain }) => chain === ticket.chain)) return;
    queue.concurrency = ticket.concurrency ?? queue.concurrency;
    waiting.push(ticket);
  });

  const hasRoom = (): boolean => holders.size < queue.concurrency && waiting.length > 0;
  for (;;) {
    await until(() => hasRoom() || (isIdle() && (holders.size === 0 || isHistoryFull())));
    if (holders.size + waiting.length === 0) return;
    if (isIdle() && isHistoryFull())
      await continueAsNew<typeof keepQueue>({ ...queue, holders: [...holders] });
    for (const ticket of waiting.sort(byPriority).splice(0, queue.concurrency - holders.size))
      void admit(ticket);
  }
}
