import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/common';

/**
 * A payload that cannot be decoded, such as a signal that is not JSON, would fail the workflow task for
 * ever. It arrives as text instead, which the schemas refuse like any other malformed input.
 */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Payload): T {
    try {
      return defaultPayloadConverter.fromPayload<T>(payload);
    } catch (error) {
      return String(error) as T;
    }
  },
};
