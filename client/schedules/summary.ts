import type { ScheduleDescription } from '@temporalio/client';
import type { Schedule } from '../../dsl/plan';
import type { RunSummary } from '../../protocol/run';
import { describeRun } from '../directory';
import type { Engine } from '../engine';
import type { FullInput } from '../start';
import { summaryOf } from '../summary';
import { type FileState, type Source, SOURCE_KEY, stateOf } from './source';

const NEXT_RUNS = 3;
const LAST_RUNS = 5;

export interface ScheduleSummary extends Pick<Schedule, 'when' | 'overlap'> {
  id: string;
  flow: string;
  project: string;
  timeZone: string;
  paused: boolean;
  /** Empty while it is paused. */
  next: string[];
  /** Newest first. */
  last: Pick<RunSummary, 'id' | 'status' | 'startedAt' | 'error'>[];
  /** How many runs were ever left out because an earlier one was open. */
  skipped: number;
  /** A run that waits for a person, while later ones are skipped. */
  blockedBy: string | null;
  /** Null if the flow was given as text. */
  file: { path: string; state: FileState } | null;
}

export async function summarize(engine: Engine, description: ScheduleDescription): Promise<ScheduleSummary> {
  const { scheduleId: id, action, info, spec, state } = description;
  const [{ plan, setting }] = action.args as [FullInput & { plan: { schedule: Schedule } }];
  const { when, overlap } = plan.schedule;
  const source = action.memo?.[SOURCE_KEY] as Source | undefined;
  const ids = info.recentActions.map((taken) => taken.action.workflow.workflowId).reverse();
  const found = await Promise.all(ids.slice(0, LAST_RUNS).map((run) => describeRun(engine, run)));
  const runs = found.flatMap((run) => (run ? summaryOf(run) : []));
  const waiting = runs.find(({ status }) => status === 'waiting');
  return {
    id,
    flow: plan.name,
    project: setting.project,
    when,
    timeZone: spec.timezone || 'UTC',
    overlap,
    paused: state.paused,
    next: state.paused ? [] : info.nextActionTimes.slice(0, NEXT_RUNS).map((time) => time.toISOString()),
    last: runs.map(({ id, status, startedAt, error }) => ({ id, status, startedAt, error })),
    skipped: info.numActionsSkippedOverlap,
    blockedBy: waiting && (overlap === 'skip' || overlap === 'buffer') ? waiting.id : null,
    file: source ? { path: source.path, state: stateOf(source, setting.cwd, engine.home.path) } : null,
  };
}
