import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../../client/engine';
import { unlessMissing } from '../../client/missing';
import { redactorFor } from '../../client/progress';
import type { RunHandle } from '../../client/run-handle';
import { hasClosed, summaryOf } from '../../client/summary';
import type { Value } from '../../dsl/compiled-flow';
import { isLarge } from '../../interpreter/large-values';
import { TenutoError, UsageError } from '../../project/errors';
import {
  EVENT_RECEIPT_QUERY,
  EVENT_SIGNAL,
  type EventReceipt,
  parseEvent,
  withoutTokens,
} from '../../protocol/events';
import { stateOf } from '../../record/run-record';
import { ValueStore } from '../../record/value-store';

/** As for a command's output. */
export const MAX_EVENT_BYTES = 32 * 1024 * 1024;
export const TOO_LARGE = `an event's data can be at most ${MAX_EVENT_BYTES / 1024 / 1024} MB. Send the path of a file instead`;
const POLL_MS = 50;

export interface SendOptions {
  /** Who it is from. */
  by?: string;
  /** A second event with the same id is dropped, so a sender can try again safely. */
  id?: string;
}

/** Sends an event for a `@wait-for`, and waits until the run has kept it or refused it. */
export async function sendEvent(
  engine: Engine,
  { id: run, reader }: RunHandle,
  name: string,
  data: Value,
  { by, id = randomUUID() }: SendOptions,
): Promise<EventReceipt> {
  const problem = parseEvent({ name, data, by, id });
  if (typeof problem === 'string') throw new UsageError(problem);
  if (Buffer.byteLength(typeof data === 'string' ? data : JSON.stringify(data)) > MAX_EVENT_BYTES)
    throw new UsageError(TOO_LARGE);

  let info = await reader.describe();
  if (!hasClosed(info)) {
    // A secret of the run that the data repeats stays out of its history.
    const { secrets } = await reader.changes(info, { revision: Number.MAX_SAFE_INTEGER });
    const safe = withoutTokens(redactorFor(engine.home, secrets)(data));
    const content = isLarge(safe)
      ? { stored: await ValueStore.of(engine.home.blobs).shrink(safe) }
      : { data: safe };
    await engine
      .call(({ workflow }) => workflow.getHandle(run).signal(EVENT_SIGNAL, { name, ...content, by, id }))
      .catch(unlessMissing);
  }
  for (; ; await sleep(POLL_MS)) {
    info = await reader.describe();
    const receipt = await reader.ask<EventReceipt | null>(info, [EVENT_RECEIPT_QUERY, id], (record) =>
      record ? (stateOf(record).events.receiptOf(id) ?? null) : null,
    );
    if (receipt) return receipt;
    if (hasClosed(info)) return { taken: false, reason: `${run} has ended: it is ${summaryOf(info).status}` };
    const trouble = await reader.trouble(info);
    if (trouble && !trouble.needsRecovery)
      throw new TenutoError(`the event was sent, but ${run} is stuck: ${trouble.reason}`);
  }
}
