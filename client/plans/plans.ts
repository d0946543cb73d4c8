import { existsSync } from 'node:fs';
import { engineFlow } from '../../project/flow-files';
import { planBranch, taskOfBranch } from '../../protocol/plans/branches';
import { type Mode, MODES } from '../../protocol/plans/definition';
import { collect, post } from '../../protocol/plans/messages';
import type { Item, PlanRecord } from '../../protocol/plans/record';
import { reportsOf } from '../../protocol/plans/summary';
import type { Run } from '../../protocol/run';
import { UsageError } from '../errors';
import type { RunHandle } from '../run-handle';
import type { StartOptions } from '../start';
import { suggest } from '../suggestions';
import type { Tenuto } from '../tenuto';
import { type Cleaning, type CleanOptions, cleanPlan } from './clean';
import { closeItems, reopenItems } from './closing';
import { overviewOf } from './overview';
import { PlanPlace } from './place';
import { problemsIn, type Readiness, readinessOf } from './readiness';
import { type PlanStatus, statusOf } from './status';

export const PLAN_FLOW = 'plan-run';

export interface PlanRunOptions extends Pick<StartOptions, 'budgetUsd' | 'followed' | 'maxHistoryEvents'> {
  /** Default `phase`. */
  mode?: Mode;
  /** Without this, the run first shows what will start and waits for approval. */
  endorsed?: boolean;
  parallel?: number;
}

export interface PlanRun {
  handle: RunHandle;
  /** What will start. Absent if the plan was running already, in which case the options had no effect. */
  overview?: string;
}

/** The project's development plans. `plan` is a name or a path, and may be left out where there is only one. */
export class Plans {
  constructor(
    private readonly tenuto: Tenuto,
    private readonly startInProject: (flow: string, options: StartOptions) => Promise<RunHandle>,
  ) {}

  /** Those that are written in `plans/`, or have run. */
  async names(): Promise<string[]> {
    return (await this.place()).names();
  }

  async ready(plan?: string): Promise<Readiness> {
    const place = await this.place();
    return readinessOf(await place.load(plan), place);
  }

  /** Throws a `UsageError` if it is not ready. */
  async run(
    target?: string,
    { mode = 'phase', endorsed, parallel, ...options }: PlanRunOptions = {},
  ): Promise<PlanRun> {
    if (!MODES.includes(mode)) throw new UsageError(`there is no mode \`${mode}\`${suggest(mode, MODES)}`);
    const place = await this.place();
    const written = await place.load(target);
    const id = place.runId(written.name);
    const open = await this.tenuto.attach(id);
    if (open) return { handle: open };

    const budgetUsd = options.budgetUsd ?? written.budgetUsd ?? place.workspace.settings.budget;
    const plan = { ...written, budgetUsd, parallel: parallel ?? written.parallel };
    const readiness = await readinessOf(plan, place);
    if (!readiness.ready)
      throw new UsageError(`${plan.name} is not ready:\n${problemsIn(readiness, 'error').join('\n')}`);
    const overview = overviewOf(readiness, mode, budgetUsd);
    const params = {
      PLAN: JSON.stringify(plan),
      MODE: mode,
      OVERVIEW: endorsed ? '' : overview,
      COOLDOWN: plan.cooldownMs / 1000,
    };
    const flow = engineFlow(PLAN_FLOW);
    return { handle: await this.startInProject(flow, { ...options, id, budgetUsd, params }), overview };
  }

  async status(target?: string): Promise<PlanStatus> {
    const place = await this.place();
    const name = place.nameOf(target);
    const plan = place.folder(name).read()?.plan ?? (await place.load(target));
    const handle = await this.tenuto.attach(place.runId(name));
    return statusOf(plan, await handle?.status(), place);
  }

  /** Of the plan that a run plays through, in whichever project. Absent until it has begun, and on another machine. */
  async statusIn(run: Run): Promise<PlanStatus | undefined> {
    const { name } = (run.vars.plan ?? {}) as { name?: string };
    if (run.flow !== PLAN_FLOW || !name || !existsSync(run.project)) return undefined;
    const place = await PlanPlace.of(this.tenuto.workspace.at(run.project));
    const plan = place.folder(name).read()?.plan;
    return plan && statusOf(plan, run, place);
  }

  /** Closes reviews and recorded decisions by a line such as `1-6 done, 8 ticket`, and returns them. */
  done(line: string, plan?: string): Promise<Item[]> {
    return this.changeItems(
      plan,
      ({ items }) => items.some(({ closed }) => !closed),
      (record) => closeItems(record, line),
    );
  }

  /** Opens again what the last `done` closed. */
  undo(plan?: string): Promise<Item[]> {
    return this.changeItems(plan, ({ closings }) => closings.length > 0, reopenItems);
  }

  /** Removes worktrees and merged branches. */
  async clean(plan?: string, options: CleanOptions = {}): Promise<Cleaning> {
    const place = await this.place();
    const name = place.nameOf(plan);
    const id = place.runId(name);
    if (await this.tenuto.attach(id))
      throw new UsageError(`${name} is running. Let it end, or: tenuto cancel ${id}`);
    return cleanPlan(name, place, options);
  }

  /** In a task's worktree: tells the other running tasks something, if there is `text`, and returns what they said. */
  async message(text?: string, to?: string): Promise<string> {
    const place = await this.place();
    const names = taskOfBranch((await place.repository.git.branch()) ?? '');
    if (!names) throw new UsageError("this works only in the worktree of a plan's task");
    const exchange = (record: PlanRecord): string => {
      if (text) post(record, names.task, to, text);
      return collect(record, names.task);
    };
    return place
      .folder(names.plan)
      .update(exchange)
      .catch((error: Error) => {
        throw new UsageError(error.message);
      });
  }

  private async changeItems(
    plan: string | undefined,
    isCandidate: (record: PlanRecord) => boolean,
    change: (record: PlanRecord) => Item[],
  ): Promise<Item[]> {
    const place = await this.place();
    const candidates = place.recorded().filter((one) => isCandidate(place.folder(one).read() as PlanRecord));
    const name = place.nameOf(plan, candidates.length > 0 ? candidates : undefined);
    const folder = place.folder(name);
    if (!folder.read()) throw new UsageError(`${name} has not run yet`);
    const { changed, record } = await folder.update((latest) => ({
      changed: change(latest),
      record: latest,
    }));
    const tip = await place.repository.git.tipOf(planBranch(name));
    if (tip && record.review) await folder.write(reportsOf(record, tip));
    return changed;
  }

  private place(): Promise<PlanPlace> {
    return PlanPlace.of(this.tenuto.workspace);
  }
}
