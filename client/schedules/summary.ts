import type { ScheduleDescription } from '@temporalio/client';
import type { Fallback, Schedule } from '../../dsl/compiled-flow';
import { originOf } from '../../project/schedules/cron-spec';
import { needsBothDays } from '../../project/schedules/renew';
import type { RunSummary } from '../../protocol/run';
import { HIDDEN } from '../../protocol/text';
import type { Engine } from '../engine';
import { describeRun } from '../run-lookup';
import { summaryOf } from '../summary';
import { type Added, addedAs, type FileState, stateOf } from './source';

const NEXT_RUNS = 3;
const LAST_RUNS = 5;

export interface ScheduleSummary extends Pick<Schedule, 'when' | 'overlap'> {
  id: string;
  flow: string;
  project: string;
  timeZone: string;
  /** An earlier Tenuto stored it, and it runs only when the day of the month and of the week both fit. */
  needsBothDays: boolean;
  /** Where its runs work. */
  folder: string;
  /** Those that it sets, with secrets hidden. The others have the flow's defaults. */
  params: Record<string, string>;
  /** Null when the flow or the settings decide. */
  budgetUsd: number | null;
  fallback: Fallback | null;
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
  const { scheduleId: id, info, spec, state } = description;
  const added = addedAs(description);
  const { plan: flow, setting, budgetUsd, fallback } = added.input;
  const { when, overlap } = flow.schedule as Schedule;
  const source = added.file;
  const ids = info.recentActions.map((taken) => taken.action.workflow.workflowId).reverse();
  const found = await Promise.all(ids.slice(0, LAST_RUNS).map((run) => describeRun(engine, run)));
  const runs = found.flatMap((run) => (run ? summaryOf(run) : []));
  const waiting = runs.find(({ questions }) => questions.length > 0);
  return {
    id,
    flow: flow.name,
    project: setting.project,
    when,
    timeZone: originOf(spec).timeZone,
    needsBothDays: needsBothDays(description),
    folder: setting.cwd,
    params: chosenParams(added),
    budgetUsd: budgetUsd ?? null,
    fallback: fallback ?? null,
    overlap,
    paused: state.paused,
    next: state.paused ? [] : info.nextActionTimes.slice(0, NEXT_RUNS).map((time) => time.toISOString()),
    last: runs.map(({ id, status, startedAt, error }) => ({ id, status, startedAt, error })),
    skipped: info.numActionsSkippedOverlap,
    blockedBy: waiting && (overlap === 'skip' || overlap === 'buffer') ? waiting.id : null,
    file: source
      ? { path: source.path, state: stateOf(source, { ...engine.workspace, cwd: setting.cwd }) }
      : null,
  };
}

/** With secrets hidden. */
export function chosenParams({ input, params: chosen }: Added): Record<string, string> {
  return Object.fromEntries(
    Object.entries(input.params)
      .filter(([name]) => chosen?.includes(name) ?? true)
      .map(([name, value]) => [name, input.setting.secrets.includes(value) ? HIDDEN : value]),
  );
}
