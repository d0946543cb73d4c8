import { CancellationScope, defineQuery, defineSignal, log, setHandler } from '@temporalio/workflow';
import { EVENT_RECEIPT_QUERY, EVENT_SIGNAL, type EventReceipt } from '../../protocol/events';
import type { Events } from '../../record/events';
import { onSignal, until } from '../ordering';

/** Takes the signal `event`, and hands events to the steps that wait, for as long as the run lasts. */
export function handleEvents(events: Events): void {
  onSignal(defineSignal<[unknown]>(EVENT_SIGNAL), (signal) => {
    const reason = events.receive(signal);
    if (reason) log.warn('Ignored an event', { reason });
  });
  setHandler(
    defineQuery<EventReceipt | null, [string]>(EVENT_RECEIPT_QUERY),
    (id) => events.receiptOf(id) ?? null,
  );
  void CancellationScope.nonCancellable(async () => {
    for (;;) await until(() => events.canHandOver()).then(() => events.handOver());
  });
}
