import { UsageError } from '../../../project/errors';
import { displayPath } from '../../../project/folders';
import { suggest } from '../../../project/suggestions';
import { readTextFile } from '../../../project/text-files';
import { oneLine } from '../../../protocol/text';
import { digest } from '../../../storage/digest';
import { planBranch } from '../branches';
import type { Task, WorkPlan } from '../definition';
import { findPlanFile, noSuchPlan, type PlanFile, promptOf } from './files';
import { parsePlan } from './parse';
import type { PlanRepository } from './repository';
import { fixerFor, type Roles, rolesFrom } from './roles';
import type { WrittenPlan, WrittenTask } from './schema';

/** Reads a plan by its name or path. With neither, it is the only one. */
export async function loadPlan(repo: PlanRepository, target = repo.nameOf(undefined)): Promise<WorkPlan> {
  const file = findPlanFile(target, repo.workspace);
  if (!file && repo.recorded().includes(target))
    throw new UsageError(`the file of ${target} is not in plans/. Give its path`);
  if (!file) throw noSuchPlan(target, repo.names());
  const shown = displayPath(file.path, repo.workspace.cwd);
  return resolvePlan(parsePlan(readTextFile(file.path, shown), shown), file, repo);
}

/** Reads the plan's prompts, assigns its roles and finds its base. */
export async function resolvePlan(
  written: WrittenPlan,
  file: PlanFile,
  repo: PlanRepository,
): Promise<WorkPlan> {
  const { project, settings } = repo.workspace;
  const roles = rolesFrom(settings.roles, written.roles);
  const { reviewer, integrator, evaluator } = roles;
  const phases = written.phases ?? [{ tasks: written.tasks ?? [] }];
  return {
    name: file.name,
    goal: written.goal,
    base: await baseOf(file.name, written.base, repo),
    phases: phases.map(({ name }, index) => name || `Phase ${index + 1}`),
    tasks: phases.flatMap(({ tasks }, index) =>
      tasks.map((task) => resolveTask(task, index + 1, promptOf(task, file, project), roles)),
    ),
    decisions: written.decisions,
    roles: { reviewer, integrator, evaluator },
    parallel: written.parallel,
    maxFixes: written.max_fixes,
    cooldownMs: written.cooldown,
    budgetUsd: written.budget,
    setup: written.setup || undefined,
    verify: written.verify,
    timeoutMs: written.timeout,
    protected: written.protected,
    push: written.push,
    merge: written.merge,
  };
}

function resolveTask(task: WrittenTask, phase: number, prompt: string, roles: Roles): Task {
  const { id, role, model, verify, files } = task;
  const cast = Object.hasOwn(roles, role) ? roles[role] : undefined;
  if (!cast)
    throw new UsageError(`${id} has the unknown role \`${role}\`${suggest(role, Object.keys(roles))}`);
  const worker = { ...cast, model: model || cast.model, effort: task.effort ?? cast.effort };
  const criteria = task.criteria.length > 0 ? task.criteria : ['The task is done as its prompt describes'];
  return {
    id,
    title: oneLine(
      task.title ||
        prompt
          .replace(/^#+\s*/, '')
          .split('\n', 1)
          .join(),
      72,
    ),
    prompt,
    phase,
    dependsOn: [...new Set(task.depends_on)],
    role,
    worker,
    fixer: fixerFor(worker, roles.fixer),
    reason: model ? (task.reason ?? '') : undefined,
    criteria,
    verify,
    files,
    fingerprint: digest(JSON.stringify([prompt, criteria, verify]), 12),
  };
}

/** The branch that was checked out when the plan first ran, unless it names one. */
async function baseOf(
  name: string,
  named: string | undefined,
  repo: PlanRepository,
): Promise<WorkPlan['base']> {
  const { git } = repo.repository;
  const earlier = (await git.tipOf(planBranch(name))) && repo.folder(name).read()?.plan.base.branch;
  const branch = named || (earlier && (await git.tipOf(earlier)) && earlier) || (await git.branch());
  const commit = await (branch ? git.tipOf(branch) : git.resolve('HEAD'));
  if (!commit)
    throw new UsageError(
      named ? `the base branch ${named} does not exist` : 'the repository has no commit yet',
    );
  return { branch, commit };
}
