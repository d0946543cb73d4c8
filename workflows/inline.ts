import { defaultPayloadConverter, RawValue } from '@temporalio/common';

/** A user's own worker has no blob store. `storage/payloads.ts` leaves a payload with this mark in history at any size. */
export function inline(value: unknown): RawValue {
  const { data, metadata } = defaultPayloadConverter.toPayload(value);
  const mark = new TextEncoder().encode('true');
  return RawValue.fromPayload({ data, metadata: { ...metadata, 'tenuto-inline': mark } });
}
