import { type Client, isGrpcServiceError } from '@temporalio/client';
import type { temporal } from '@temporalio/proto';

type HistoryEvent = temporal.api.history.v1.IHistoryEvent;

const GRPC_NOT_FOUND = 5;

/** The events of a Temporal run, or of the latest with this id, a page at a time. It ends early if the run is gone. */
export async function* historyPages(
  { workflowService, options }: Client,
  execution: { workflowId: string; runId?: string },
): AsyncIterable<HistoryEvent[]> {
  let nextPageToken: Uint8Array | undefined;
  do {
    const request = { namespace: options.namespace, execution, nextPageToken };
    const page = await workflowService.getWorkflowExecutionHistory(request).catch(unlessNotFound);
    yield page?.history?.events ?? [];
    nextPageToken = page?.nextPageToken;
  } while (nextPageToken?.length);
}

/** Retention may end at any moment. */
export function unlessNotFound(error: unknown): undefined {
  if (!isGrpcServiceError(error) || Number(error.code) !== GRPC_NOT_FOUND) throw error;
}
