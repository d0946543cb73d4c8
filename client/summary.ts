import type { WorkflowExecutionInfo } from '@temporalio/client';
import { type Memo, MEMO_KEY, PRESENTATION_KEY } from '../protocol/names';
import { isOpen, type Run, type RunSummary } from '../protocol/run';
import type { Presentation } from '../protocol/schemas';
import { NO_USAGE } from '../protocol/usage';

/** What listing a workflow and describing it have in common. */
export interface RunInfo extends Pick<
  WorkflowExecutionInfo,
  'workflowId' | 'runId' | 'type' | 'taskQueue' | 'startTime' | 'closeTime' | 'memo'
> {
  status: Pick<WorkflowExecutionInfo['status'], 'name'>;
}

/** A run as the server knows it, with no word from a worker. */
export function summaryOf(info: RunInfo): RunSummary {
  const summary: RunSummary = {
    id: info.workflowId,
    flow: info.type,
    project: '',
    status: 'running',
    startedAt: info.startTime.toISOString(),
    endedAt: null,
    output: null,
    questions: [],
    usage: NO_USAGE,
    error: null,
    ...(info.memo?.[MEMO_KEY] as Memo | undefined),
  };
  return withOutsideEnd(summary, info);
}

/** For a run of which no more than that can be read. */
export function blankRun(info: RunInfo): Run {
  return { ...summaryOf(info), vars: {}, steps: [], decisions: [], deciding: [], budgetUsd: 0 };
}

export function hasClosed({ status }: RunInfo): boolean {
  return status.name !== 'RUNNING' && status.name !== 'CONTINUED_AS_NEW';
}

export function presentationOf({ memo }: RunInfo): Presentation {
  return memo?.[PRESENTATION_KEY] ?? {};
}

/** False for a transient run that has ended. */
export function isLasting(info: RunInfo): boolean {
  return !(presentationOf(info).transient && hasClosed(info));
}

/** A run that was terminated had no chance to say that it ended. */
export function withOutsideEnd<T extends RunSummary>(run: T, info: RunInfo): T {
  if (!isOpen(run.status) || !hasClosed(info)) return run;
  const how = info.status.name;
  return {
    ...run,
    status: how === 'TERMINATED' || how === 'CANCELLED' ? 'cancelled' : 'failed',
    endedAt: info.closeTime?.toISOString() ?? null,
    questions: [],
    paused: undefined,
    awaiting: undefined,
    isCancelling: undefined,
    waitsForDailyBudget: undefined,
    error: { step: run.flow, message: `Temporal ended the workflow: ${how.toLowerCase().replace('_', ' ')}` },
  };
}
