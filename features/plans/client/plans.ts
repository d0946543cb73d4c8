import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { EngineClient } from '../../../client/engine-client';
import type { RunHandle } from '../../../client/run-handle';
import type { StartOptions } from '../../../client/start';
import { type CompiledFlow, walk } from '../../../dsl';
import { UsageError } from '../../../project/errors';
import { suggest } from '../../../project/suggestions';
import type { Run } from '../../../protocol/run';
import { DIST } from '../../../storage/package';
import { planBranch, taskOfBranch } from '../branches';
import { type Mode, MODES } from '../definition';
import { collect, post } from '../messages';
import type { Item, PlanRecord } from '../record';
import { reportsOf } from '../summary';
import { type CleanOptions, cleanPlan, type CleanResult } from './clean';
import { closeItems, reopenItems } from './closing';
import { loadPlan } from './load';
import { outlineOf, type PlanOutline } from './outline';
import { overviewOf } from './overview';
import { problemsIn, type Readiness, readinessOf } from './readiness';
import { PlanRepository, runIdPrefix } from './repository';
import { type PlanStatus, statusOf } from './status';

const PLAN_FLOW = join(DIST, 'features', 'plans', 'flows', 'internal', 'plan-run.flow');

/** Whether this flow plays a plan through. Its name does not tell, since a user's flow may have the same. */
export function isPlanFlow({ body }: CompiledFlow): boolean {
  return [...walk(body)].some((node) => node.kind === 'operation' && node.operation === 'open-plan');
}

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
  constructor(private readonly client: EngineClient) {}

  /** Those that are written in `plans/`, or have run. */
  async names(): Promise<string[]> {
    return (await this.repo()).names();
  }

  async outlines(): Promise<PlanOutline[]> {
    const repo = await this.repo();
    return repo.names().map((name) => outlineOf(repo, name));
  }

  async ready(plan?: string): Promise<Readiness> {
    const repo = await this.repo();
    return readinessOf(await loadPlan(repo, plan), repo);
  }

  /** Throws a `UsageError` if it is not ready. */
  async run(
    target?: string,
    { mode = 'phase', endorsed, parallel, ...options }: PlanRunOptions = {},
  ): Promise<PlanRun> {
    if (!MODES.includes(mode)) throw new UsageError(`there is no mode \`${mode}\`${suggest(mode, MODES)}`);
    const repo = await this.repo();
    const written = await loadPlan(repo, target);
    const id = repo.runId(written.name);
    const open = await this.client.attach(id);
    if (open) return { handle: open };

    const budgetUsd = options.budgetUsd ?? written.budgetUsd ?? repo.workspace.settings.budget;
    const plan = { ...written, budgetUsd, parallel: parallel ?? written.parallel };
    const readiness = await readinessOf(plan, repo);
    if (!readiness.ready)
      throw new UsageError(`${plan.name} is not ready:\n${problemsIn(readiness, 'error').join('\n')}`);
    const overview = overviewOf(readiness, mode, budgetUsd);
    const params = {
      PLAN: JSON.stringify(plan),
      MODE: mode,
      OVERVIEW: endorsed ? '' : overview,
      COOLDOWN: plan.cooldownMs / 1000,
    };
    return {
      handle: await this.client.startAtRoot(PLAN_FLOW, { ...options, id, budgetUsd, params }),
      overview,
    };
  }

  async status(target?: string): Promise<PlanStatus> {
    const repo = await this.repo();
    const name = repo.nameOf(target);
    const plan = repo.folder(name).read()?.plan ?? (await loadPlan(repo, target));
    const handle = await this.client.attach(repo.runId(name));
    return statusOf(plan, await handle?.status(), repo);
  }

  /** Of the plan that a run plays through, in whichever project. Absent until it has begun, and on another machine. */
  async statusIn(run: Run): Promise<PlanStatus | undefined> {
    const { name } = (run.vars.plan ?? {}) as { name?: string };
    if (!name || !run.id.startsWith(runIdPrefix(name)) || !existsSync(run.project)) return undefined;
    const repo = await PlanRepository.of(this.client.workspace.at(run.project));
    const plan = repo.folder(name).read()?.plan;
    return plan && statusOf(plan, run, repo);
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
  async clean(plan?: string, options: CleanOptions = {}): Promise<CleanResult> {
    const repo = await this.repo();
    const name = repo.nameOf(plan);
    const id = repo.runId(name);
    if (await this.client.attach(id))
      throw new UsageError(`${name} is running. Let it end, or: tenuto cancel ${id}`);
    return cleanPlan(name, repo, options);
  }

  /** In a task's worktree: tells the other running tasks something, if there is `text`, and returns what they said. */
  async message(text?: string, to?: string): Promise<string> {
    const repo = await this.repo();
    const names = taskOfBranch((await repo.repository.git.branch()) ?? '');
    if (!names) throw new UsageError("this works only in the worktree of a plan's task");
    const exchange = (record: PlanRecord): string => {
      if (text) post(record, names.task, to, text);
      return collect(record, names.task);
    };
    return repo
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
    const repo = await this.repo();
    const candidates = repo.recorded().filter((one) => isCandidate(repo.folder(one).read() as PlanRecord));
    const name = repo.nameOf(plan, candidates.length > 0 ? candidates : undefined);
    const folder = repo.folder(name);
    if (!folder.read()) throw new UsageError(`${name} has not run yet`);
    const { changed, record } = await folder.update((latest) => ({
      changed: change(latest),
      record: latest,
    }));
    const tip = await repo.repository.git.tipOf(planBranch(name));
    if (tip && record.review) await folder.write(reportsOf(record, tip));
    return changed;
  }

  private repo(): Promise<PlanRepository> {
    return PlanRepository.of(this.client.workspace);
  }
}
