import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleDescription,
  type ScheduleHandle,
  type ScheduleOptions as TemporalSchedule,
} from '@temporalio/client';
import { TenutoError, UsageError } from '../../project/errors';
import { compileSource, type FlowSource } from '../../project/flows';
import { cronOf, originOf } from '../../project/schedules/cron-spec';
import { type Choices, CHOICES_KEY, needsBothDays, renewTimes } from '../../project/schedules/renew';
import { chooseZone } from '../../project/schedules/zone';
import type { Workspace } from '../../project/workspace';
import type { Engine } from '../engine';
import { newRunId } from '../ids';
import { unlessMissing } from '../missing';
import { inputFor, workflowOptions } from '../start';
import { choose, type Kept, type ScheduleOptions } from './choices';
import { allSchedules, findSchedule, scheduleIds, scheduleOf } from './lookup';
import { addedAs, fileOf, SOURCE_KEY, sourceOf } from './source';
import { type ScheduleSummary, summarize } from './summary';
import { needsShortWindow, policiesOf, shortestGap, specOf } from './timing';
import { environmentOf, removeScheduleEnvironment, saveScheduleEnvironment, wakeScheduled } from './workers';

const POLL_MS = 50;
const WAIT_MS = 15_000;

export interface AddedSchedule extends ScheduleSummary {
  /** It was there before. */
  updated: boolean;
  /** What it has from then, and was not given now. */
  kept: Kept & { timeZone: boolean };
  warnings: string[];
}

/** Flows with `@schedule`, as Temporal schedules. `name` is a schedule's id, or a flow of this project. */
export class Schedules {
  constructor(
    private readonly engine: Engine,
    private readonly workspace: Workspace,
  ) {}

  /** Adding a flow again replaces its compiled flow and times. What was chosen before and is not given now is kept. */
  async add(flow: FlowSource, options: ScheduleOptions = {}): Promise<AddedSchedule> {
    const { engine } = this;
    const { project } = this.workspace;
    const compiled = compileSource(flow, this.workspace);
    const { schedule } = compiled;
    if (compiled.trigger) throw new UsageError(`${compiled.name} has \`@on\`, so use \`tenuto trigger add\``);
    if (!schedule)
      throw new UsageError(
        `${compiled.name} has no schedule. Start it with a line such as @schedule("0 8 * * *")`,
      );
    const taskQueue = engine.queueOf(project);
    const { id, existing } = await scheduleOf(engine, project, compiled.name);
    const before = existing && addedAs(existing);
    const chosen = choose(engine, this.workspace, compiled, options, before);
    const { workspace, budgetUsd, fallback, sealed, warnings } = chosen;
    // A zone that the flow named goes when the flow no longer names it.
    const keepsZone = existing && !options.reset && !before?.input.plan.schedule?.timeZone;
    const earlierZone = keepsZone ? originOf(existing.spec).timeZone : undefined;
    const { timeZone, isKept } = chooseZone(schedule.timeZone, earlierZone, this.workspace.environment.shell);
    const kept = { ...chosen.kept, timeZone: isKept };
    if (
      existing &&
      needsBothDays(existing) &&
      'cron' in schedule.when &&
      cronOf(schedule.when.cron).eitherDay
    )
      warnings.push('it now runs when either of its days fits, as in cron. Until now, both had to');
    const params = (await options.completeParams?.(chosen.params)) ?? chosen.params;
    const request = { params, budgetUsd, fallback, unattended: true };
    const input = await inputFor(engine, workspace, compiled, request, '', sealed);

    const setting = {
      ...input.setting,
      environment: environmentOf(engine, taskQueue, id),
      secrets: [...input.setting.secrets, ...sealed],
    };
    const { memo, ...start } = workflowOptions(engine, { ...input, setting, schedule: id });
    const file = fileOf(compiled, this.workspace.cwd);
    const wanted: TemporalSchedule = {
      scheduleId: id,
      spec: specOf(schedule, timeZone),
      policies: policiesOf(schedule),
      action: {
        ...start,
        type: 'startWorkflow',
        workflowType: compiled.name,
        // The server adds each run's time to this.
        workflowId: existing?.action.workflowId ?? newRunId(compiled.name),
        memo: {
          ...memo,
          [CHOICES_KEY]: { params: Object.keys(params) } satisfies Choices,
          ...(file && { [SOURCE_KEY]: sourceOf(file, { ...this.workspace, cwd: workspace.cwd }) }),
        },
      },
    };
    await saveScheduleEnvironment(engine, taskQueue, id, workspace.environment);
    const saved = await engine.call(
      async (client) => {
        await put(client, wanted);
        if (needsShortWindow(schedule))
          await put(client, { ...wanted, policies: policiesOf(schedule, await shortestGap(client, id)) });
        return client.schedule.getHandle(id).describe();
      },
      { worker: { taskQueue, project } },
    );
    await wakeScheduled(engine);
    await this.untilListed(id);
    return { ...(await summarize(engine, saved)), updated: existing !== undefined, kept, warnings };
  }

  async list({ here }: { here?: boolean } = {}): Promise<ScheduleSummary[]> {
    const { engine, workspace } = this;
    await wakeScheduled(engine);
    const stored = await allSchedules(engine);
    const all = await Promise.all(stored.map(async (one) => summarize(engine, await this.renewed(one))));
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
    await removeScheduleEnvironment(this.engine, action.taskQueue, scheduleId);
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
    return this.renewed(await findSchedule(this.engine, this.workspace.project, name));
  }

  /** Someone who may read schedules and not change them still gets to see them. */
  private renewed(description: ScheduleDescription): Promise<ScheduleDescription> {
    return this.engine.call(async (client) =>
      (await renewTimes(client, description).catch(() => false))
        ? client.schedule.getHandle(description.scheduleId).describe()
        : description,
    );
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

export async function soon<T>(look: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + WAIT_MS; ; await sleep(POLL_MS)) {
    const seen = await look();
    if (seen || Date.now() > deadline) return seen;
  }
}
