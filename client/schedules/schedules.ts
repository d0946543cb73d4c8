import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleDescription,
  type ScheduleHandle,
  type ScheduleOptions as TemporalSchedule,
} from '@temporalio/client';
import type { Plan } from '../../dsl/plan';
import { TenutoError, UsageError } from '../../project/errors';
import type { Engine } from '../engine';
import { newRunId } from '../ids';
import { unlessMissing } from '../missing';
import { inputFor, type StartOptions, workflowOptions } from '../start';
import type { FlowSource } from '../tenuto';
import type { Workspace } from '../workspace';
import { allSchedules, findSchedule, scheduleIds, scheduleOf } from './lookup';
import { SOURCE_KEY, sourceOf } from './source';
import { type ScheduleSummary, summarize } from './summary';
import { policiesOf, shortestGap, specOf } from './timing';
import { warningsAbout } from './warnings';
import { environmentOf, forget, keepFor, wakeScheduled } from './workers';
import { zoneIn, zoneNamed } from './zones';

const POLL_MS = 50;
const PATIENCE_MS = 15_000;

export type ScheduleOptions = Pick<StartOptions, 'params' | 'fallback' | 'budgetUsd'>;

export interface AddedSchedule extends ScheduleSummary {
  /** It was there before. */
  updated: boolean;
  warnings: string[];
}

/** Flows with `@schedule`, as Temporal schedules. `name` is a schedule's id, or a flow of this project. */
export class Schedules {
  constructor(
    private readonly engine: Engine,
    private readonly workspace: Workspace,
    private readonly compile: (flow: FlowSource) => Plan,
  ) {}

  /** Adding a flow again replaces its plan, times, parameters and variables. It stays paused if it was. */
  async add(flow: FlowSource, options: ScheduleOptions = {}): Promise<AddedSchedule> {
    const { engine, workspace } = this;
    const { project, cwd, environment } = workspace;
    const plan = this.compile(flow);
    const { schedule } = plan;
    if (!schedule)
      throw new UsageError(
        `${plan.name} has no schedule. Start it with a line such as @schedule("0 8 * * *")`,
      );
    const timeZone = zoneNamed(schedule.timeZone ?? zoneIn(environment.shell));
    const input = await inputFor(engine, workspace, plan, { ...options, unattended: true }, '');

    const taskQueue = engine.queueOf(project);
    const { id, existing } = await scheduleOf(engine, project, plan.name);
    const setting = { ...input.setting, environment: environmentOf(engine, taskQueue, id) };
    const { memo, ...start } = workflowOptions(engine, { ...input, setting, schedule: id });
    const source = sourceOf(plan, cwd, engine.home.path);
    const wanted: TemporalSchedule = {
      scheduleId: id,
      spec: specOf(schedule, timeZone),
      policies: policiesOf(schedule),
      action: {
        ...start,
        type: 'startWorkflow',
        workflowType: plan.name,
        // The server adds each run's time to this.
        workflowId: existing?.action.workflowId ?? newRunId(plan.name),
        memo: { ...memo, ...(source && { [SOURCE_KEY]: source }) },
      },
    };
    await keepFor(engine, taskQueue, id, environment);
    const saved = await engine.call(
      async (client) => {
        await put(client, wanted);
        const policies = policiesOf(schedule, await shortestGap(client, id));
        if (policies?.catchupWindow !== wanted.policies?.catchupWindow)
          await put(client, { ...wanted, policies });
        return client.schedule.getHandle(id).describe();
      },
      { worker: { taskQueue, project } },
    );
    await wakeScheduled(engine);
    await this.untilListed(id);
    const warnings = (saved.spec.calendars ?? []).flatMap((calendar) => warningsAbout(calendar, timeZone));
    return { ...(await summarize(engine, saved)), updated: existing !== undefined, warnings };
  }

  async list({ here }: { here?: boolean } = {}): Promise<ScheduleSummary[]> {
    const { engine, workspace } = this;
    await wakeScheduled(engine);
    const all = await Promise.all((await allSchedules(engine)).map((one) => summarize(engine, one)));
    return all.filter(({ project }) => !here || project === workspace.project);
  }

  pause(name: string): Promise<ScheduleSummary> {
    return this.change(name, (handle) => handle.pause('Paused with Tenuto'));
  }

  /** The runs that fell in the pause are not made up. */
  resume(name: string): Promise<ScheduleSummary> {
    return this.change(name, (handle) => handle.unpause('Resumed with Tenuto'));
  }

  /** Starts a run now, even if the schedule is paused or a run is open. Returns the run's id. */
  async trigger(name: string): Promise<string> {
    const { scheduleId, info } = await this.find(name);
    const earlier = info.recentActions.map(({ action }) => action.workflow.workflowId);
    // A run's id has its time in whole seconds, and the server drops a run whose id is taken.
    const latest = info.recentActions.at(-1)?.takenAt.getTime() ?? 0;
    await sleep(Math.max(0, Math.min(1000, latest + 1000 - Date.now())));
    await this.engine.call((client) => client.schedule.getHandle(scheduleId).trigger('ALLOW_ALL'));
    const run = await soon(async () => {
      const { recentActions } = (await this.find(scheduleId)).info;
      return recentActions
        .map(({ action }) => action.workflow.workflowId)
        .find((id) => !earlier.includes(id));
    });
    if (!run) throw new TenutoError(`${scheduleId} was triggered, but no run has started yet`);
    return run;
  }

  /** Its open runs go on. Returns its id. */
  async remove(name: string): Promise<string> {
    const { scheduleId, action } = await this.find(name);
    await this.engine.call((client) => client.schedule.getHandle(scheduleId).delete().catch(unlessMissing));
    await forget(this.engine, action.taskQueue, scheduleId);
    return scheduleId;
  }

  private async change(
    name: string,
    work: (handle: ScheduleHandle) => Promise<void>,
  ): Promise<ScheduleSummary> {
    const { scheduleId } = await this.find(name);
    await this.engine.call((client) => work(client.schedule.getHandle(scheduleId)));
    return summarize(this.engine, await this.find(scheduleId));
  }

  private async find(name: string): Promise<ScheduleDescription> {
    await wakeScheduled(this.engine);
    return findSchedule(this.engine, this.workspace.project, name);
  }

  /** The server's list lags, and `ls` right after `add` must show it. */
  private async untilListed(id: string): Promise<void> {
    await soon(async () => (await scheduleIds(this.engine)).includes(id));
  }
}

async function put(client: Client, { scheduleId, ...wanted }: TemporalSchedule): Promise<void> {
  try {
    await client.schedule.create({ scheduleId, ...wanted });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await client.schedule.getHandle(scheduleId).update(({ state }) => ({ ...wanted, state }));
  }
}

async function soon<T>(look: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(POLL_MS)) {
    const seen = await look();
    if (seen || Date.now() > deadline) return seen;
  }
}
