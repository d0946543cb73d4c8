import type { Client, WorkflowExecutionStatusName } from '@temporalio/client';
import { defaultPayloadConverter, optionalTsToDate, tsToDate } from '@temporalio/common';
import type { temporal } from '@temporalio/proto';
import { revealed, type Stores } from '../storage/payloads';
import type { RunInfo } from './summary';

/** By their numbers in Temporal's API. */
const STATUSES: WorkflowExecutionStatusName[] = [
  'UNSPECIFIED',
  'RUNNING',
  'COMPLETED',
  'FAILED',
  'CANCELLED',
  'TERMINATED',
  'CONTINUED_AS_NEW',
  'TIMED_OUT',
  'PAUSED',
];
const PAGE = { least: 10, most: 250 };

type Row = temporal.api.workflow.v1.IWorkflowExecutionInfo;

/**
 * As the SDK's `workflow.list`, which takes longer to decode a row than the server takes to find it. Past `expected`
 * rows, a page is asked for only when it is needed. Up to there, the server reads it while the last is being used.
 */
export async function* listWorkflows(
  { workflowService, options }: Client,
  stores: Stores,
  query: string,
  expected: number,
): AsyncGenerator<RunInfo> {
  const pageSize = Math.min(Math.max(expected, PAGE.least), PAGE.most);
  const ask = (nextPageToken?: Uint8Array): ReturnType<typeof workflowService.listWorkflowExecutions> =>
    workflowService.listWorkflowExecutions({ namespace: options.namespace, query, pageSize, nextPageToken });
  for (let page = await ask(), count = pageSize; ; count += pageSize) {
    const { executions, nextPageToken } = page;
    const hasMore = nextPageToken.length > 0;
    const next = hasMore && count < expected ? ask(nextPageToken) : undefined;
    // The caller may stop before it gets there.
    next?.catch(() => undefined);
    for (const row of executions) yield await infoOf(row, stores);
    if (!hasMore) return;
    page = await (next ?? ask(nextPageToken));
  }
}

async function infoOf(row: Row, stores: Stores): Promise<RunInfo> {
  const memo: Record<string, unknown> = {};
  for (const [key, payload] of Object.entries(row.memo?.fields ?? {}))
    memo[key] = defaultPayloadConverter.fromPayload(await revealed(stores, payload));
  return {
    workflowId: row.execution?.workflowId ?? '',
    runId: row.execution?.runId ?? '',
    type: row.type?.name ?? '',
    taskQueue: row.taskQueue ?? '',
    status: { name: STATUSES[row.status ?? 0] ?? 'UNKNOWN' },
    startTime: tsToDate(row.startTime ?? {}),
    closeTime: optionalTsToDate(row.closeTime),
    memo,
  };
}
