import { DefaultFailureConverter } from '@temporalio/common';

/** Moves a failure's message and stack into a payload, so that they are encrypted too. */
export const failureConverter = new DefaultFailureConverter({ encodeCommonAttributes: true });
