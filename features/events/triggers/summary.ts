import { existsSync } from 'node:fs';
import type { Engine } from '../../../client/engine';
import { describeRun } from '../../../client/run-lookup';
import { stateOf } from '../../../client/schedules/source';
import { chosenParams, type ScheduleSummary } from '../../../client/schedules/summary';
import { summaryOf } from '../../../client/summary';
import type { Trigger } from '../../../dsl/triggers/trigger';
import { isOpen, type RunSummary } from '../../../protocol/run';
import { urlOf } from './address';
import { Backlog } from './backlog';
import type { Definition, TriggerFolder } from './definition';
import { Progress } from './progress';

export interface TriggerSummary
  extends
    Trigger,
    Pick<
      ScheduleSummary,
      'id' | 'flow' | 'project' | 'folder' | 'params' | 'budgetUsd' | 'fallback' | 'last' | 'file'
    > {
  /** How many events wait for a place. */
  waiting: number;
  /** The ids of its open runs. */
  open: string[];
  /** A run that waits for a person, while events wait for its place. */
  blockedBy: string | null;
  /** What keeps it from seeing events, or from starting runs. */
  problems: string[];
  /** Null if it takes none. */
  webhook: { url: string } | null;
}

export async function summarize(
  engine: Engine,
  folder: TriggerFolder,
  definition: Definition,
): Promise<TriggerSummary> {
  const { id, input, file, secret } = definition;
  const { plan: flow, setting, budgetUsd, fallback } = input;
  const backlog = new Backlog(folder.eventsOf(definition));
  const status = new Progress(folder.eventsOf(definition)).status();
  const runs = async (ids: Iterable<string>): Promise<RunSummary[]> =>
    (await Promise.all([...ids].map((run) => describeRun(engine, run)))).flatMap((run) =>
      run ? summaryOf(run) : [],
    );
  const open = (await runs(backlog.open)).filter((run) => isOpen(run.status));
  const isBlocked = backlog.waiting.size > 0 && open.every((run) => run.status === 'waiting');
  const address = secret === undefined ? undefined : folder.address();
  return {
    id,
    flow: flow.name,
    project: setting.project,
    ...flow.trigger,
    folder: setting.cwd,
    params: chosenParams(definition),
    budgetUsd: budgetUsd ?? null,
    fallback: fallback ?? null,
    waiting: backlog.waiting.size,
    open: open.map((run) => run.id),
    last: (await runs(status.last)).map(({ id, status, startedAt, error }) => ({
      id,
      status,
      startedAt,
      error,
    })),
    blockedBy: (isBlocked && open[0]?.id) || null,
    problems: existsSync(setting.cwd)
      ? [...new Set(Object.values(status.problems))].filter((problem) => problem !== undefined)
      : [`its folder ${setting.cwd} is gone`],
    webhook: address ? { url: urlOf(address, flow.name) } : null,
    file: file ? { path: file.path, state: stateOf(file, { ...engine.workspace, cwd: setting.cwd }) } : null,
  };
}
