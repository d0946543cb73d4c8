import { isError } from '../../../dsl';
import { findProgram } from '../../../storage/find-program';
import { defaultRunner, whyUnavailable } from '../../../project/runners';
import type { Workspace } from '../../../project/workspace';
import { dollars } from '../../../protocol/usage';
import { mergedTasks, planBranch } from '../branches';
import type { Role, WorkPlan } from '../definition';
import type { PlanRepository } from './repository';
import { type PlanProblem, structuralProblems } from './structure';

/** Below this for each task, a run is likely to stop and ask for more. */
const LEAN_USD = 2;

/** The first word of a command, if it is the bare name of a program. */
const PROGRAM = /^(?:\w+=\S*\s+)*([\w.+-]+)(?=\s|$)/;
const SHELL_WORDS =
  /^(\.|case|cd|command|echo|eval|exec|exit|export|false|for|if|printf|read|set|source|test|time|trap|true|type|ulimit|umask|unset|until|while)$/;

export interface Readiness {
  plan: WorkPlan;
  /** No problem is an error. */
  ready: boolean;
  /** The ids of the tasks that a run would skip. */
  merged: string[];
  /** Those of the whole plan. */
  problems: PlanProblem[];
  phases: {
    name: string;
    verdict: 'done' | 'ready' | 'ready with warnings' | 'not ready';
    problems: PlanProblem[];
  }[];
}

export async function readinessOf(plan: WorkPlan, repo: PlanRepository): Promise<Readiness> {
  const merged = await mergedTasks(repo.repository.git, plan);
  const open = { ...plan, tasks: plan.tasks.filter(({ id }) => !merged.has(id)) };
  const all = [
    ...(await repositoryProblems(plan, repo)),
    ...structuralProblems(plan),
    ...missingPrograms(open, repo.workspace),
    ...stopsAhead(open, repo),
  ];
  const problems = all.filter(({ phase }) => phase === undefined);
  const phases = plan.phases.map((name, index): Readiness['phases'][number] => {
    const own = all.filter(({ phase }) => phase === index + 1);
    if ([...problems, ...own].some(isError)) return { name, verdict: 'not ready', problems: own };
    if (!open.tasks.some(({ phase }) => phase === index + 1)) return { name, verdict: 'done', problems: [] };
    return { name, verdict: own.length > 0 ? 'ready with warnings' : 'ready', problems: own };
  });
  return { plan, ready: !all.some(isError), merged: [...merged.keys()], problems, phases };
}

export function problemsIn({ problems, phases }: Readiness, severity: PlanProblem['severity']): string[] {
  return [...problems, ...phases.flatMap((phase) => phase.problems)]
    .filter((problem) => problem.severity === severity)
    .map(({ message }) => message);
}

async function repositoryProblems(
  { name }: WorkPlan,
  { repository: { git, prefix } }: PlanRepository,
): Promise<PlanProblem[]> {
  const problems: PlanProblem[] = [];
  const branch = planBranch(name);
  const folder = await git.checkoutOf(branch);
  if (folder)
    problems.push({
      severity: 'error',
      message: `${branch} is checked out in ${folder}, which must not move. Switch to another branch`,
    });
  for (const taken of ['plan', 'task', `task/${name}`]) {
    if (await git.tipOf(taken))
      problems.push({
        severity: 'error',
        message: `git cannot make branches under ${taken}/ beside the branch ${taken}. Rename that`,
      });
  }
  const dirty = (await git.changes())
    .map(({ path }) => path)
    .filter((path) => !path.startsWith(`${prefix}plans/`));
  const listed =
    dirty.length > 5 ? `${dirty.slice(0, 5).join(', ')} and ${dirty.length - 5} more` : dirty.join(', ');
  if (listed)
    problems.push({
      severity: 'warning',
      message: `the tasks will not see what is not committed: ${listed}`,
    });
  return problems;
}

function missingPrograms(plan: WorkPlan, { variables, settings }: Workspace): PlanProblem[] {
  const setting = { variables, settings };
  const usual = defaultRunner(setting);
  const problems = new Map<string, PlanProblem>();
  const check = (roles: Role[], commands: string[], phase?: number): void => {
    const add = (severity: PlanProblem['severity'], message: string | undefined): unknown =>
      message && !problems.has(message) && problems.set(message, { severity, message, phase });
    for (const { agent = usual } of roles) add('error', whyUnavailable(agent, setting));
    for (const program of commands.flatMap((command) => PROGRAM.exec(command)?.[1] ?? [])) {
      if (SHELL_WORDS.test(program) || findProgram(program, variables)) continue;
      add('error', `\`${program}\` is not on the PATH, and a command of the plan starts with it`);
    }
  };
  check(Object.values(plan.roles), [plan.setup ?? '', ...plan.verify]);
  for (const { worker, verify, phase } of plan.tasks) check([worker], verify, phase);
  return [...problems.values()];
}

/** What may hold a run up while nobody is there. */
function stopsAhead({ name, tasks, decisions, budgetUsd }: WorkPlan, repo: PlanRepository): PlanProblem[] {
  const answered =
    repo
      .folder(name)
      .read()
      ?.answers.map(({ question }) => question) ?? [];
  const budget = budgetUsd ?? repo.workspace.settings.budget;
  const deferred = decisions.filter(({ question, answer }) => !answer && !answered.includes(question));
  return [
    ...deferred.map(({ question, affects }) => ({
      phase: tasks.find(({ id }) => affects.includes(id))?.phase,
      message: `a decision is deferred: ${question}`,
    })),
    ...(budget < tasks.length * LEAN_USD
      ? [
          {
            message: `the run will stop to ask once it has spent ${dollars(budget)}, which is little for ${tasks.length} tasks. Set \`budget\``,
          },
        ]
      : []),
  ].map((problem) => ({ severity: 'warning', ...problem }));
}
