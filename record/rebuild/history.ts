import type { Client } from '@temporalio/client';
import { defaultPayloadConverter, optionalTsToMs, type Payload } from '@temporalio/common';
import type { temporal } from '@temporalio/proto';
import { FATAL_FAILURE } from '../../protocol/step';
import { historyPages } from '../../storage/history';
import { revealed, type Stores } from '../../storage/payloads';

export type HistoryEvent = temporal.api.history.v1.IHistoryEvent;
type Failure = temporal.api.failure.v1.IFailure;

/** Gives the events of a Temporal run, or of the latest with this id. Empty if there is none. */
export type Histories = (workflowId: string, runId?: string) => Promise<HistoryEvent[]>;

export function historiesOf(client: Client): Histories {
  return async (workflowId, runId) => {
    const events: HistoryEvent[] = [];
    for await (const page of historyPages(client, { workflowId, runId })) events.push(...page);
    return events;
  };
}

export function timeOf(event: HistoryEvent | undefined): number {
  return optionalTsToMs(event?.eventTime) ?? 0;
}

/** The format of a run's history, from the marker in its first task. */
export function formatOf(events: HistoryEvent[]): number {
  const payloads = events
    .flatMap((event) => Object.values(event.markerRecordedEventAttributes?.details ?? {}))
    .flatMap(({ payloads }) => payloads ?? []);
  const texts = payloads.map(({ data }) => Buffer.from(data ?? []).toString());
  return Number(/tenuto:format-(\d+)/.exec(texts.join())?.[1] ?? 1);
}

/** Reads payloads as history has them: encrypted, or in the blob store. */
export class Decoder {
  constructor(private readonly stores: Stores) {}

  async one<T>(payload: Payload | null | undefined): Promise<T | undefined> {
    return payload ? defaultPayloadConverter.fromPayload<T>(await revealed(this.stores, payload)) : undefined;
  }

  async all<T extends unknown[]>(list: { payloads?: Payload[] | null } | null | undefined): Promise<T> {
    return (await Promise.all((list?.payloads ?? []).map((payload) => this.one(payload)))) as T;
  }

  /** As the workflow saw it. */
  async cause(failure: Failure | null | undefined): Promise<{ error: string; fatal: boolean }> {
    if (failure?.cause && !failure.applicationFailureInfo) return this.cause(failure.cause);
    const encoded = await this.one<{ message?: string }>(failure?.encodedAttributes);
    return {
      error: encoded?.message ?? failure?.message ?? 'failed',
      fatal: failure?.applicationFailureInfo?.type === FATAL_FAILURE,
    };
  }

  /** What the workflow last put in its memo under this key. */
  lastInMemo<T>(events: HistoryEvent[], key: string): Promise<T | undefined> {
    const payloads = events.map(
      (event) => event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.[key],
    );
    return this.one(payloads.findLast(Boolean));
  }

  /** The result of the last activity of this type that has one. */
  async resultOf<T>(events: HistoryEvent[], type: string): Promise<T | undefined> {
    const ids = events.flatMap(({ eventId, activityTaskScheduledEventAttributes: scheduled }) =>
      scheduled?.activityType?.name === type ? String(eventId) : [],
    );
    const completed = events
      .flatMap(({ activityTaskCompletedEventAttributes: one }) => one ?? [])
      .findLast(({ scheduledEventId }) => ids.includes(String(scheduledEventId)));
    return (await this.all<[T?]>(completed?.result))[0] ?? undefined;
  }
}
