import type { Task, WorkPlan } from './definition';

// Git alone knows which tasks are merged, so that no lost database can have one done twice.

const TRAILER = 'Tenuto-Task';

interface History {
  tipOf(branch: string): Promise<string | undefined>;
  trailers(key: string, range: string): Promise<{ commit: string; value: string }[]>;
}

export function planBranch(plan: string): string {
  return `plan/${plan}`;
}

/** Git cannot have both `plan/x` and `plan/x/y`. */
export function taskBranch(plan: string, task: string): string {
  return `task/${plan}/${task}`;
}

export function taskOfBranch(branch: string): { plan: string; task: string } | undefined {
  const [, plan, task] = /^task\/([^/]+)\/([^/]+)$/.exec(branch) ?? [];
  return plan && task ? { plan, task } : undefined;
}

export function mergeMessage(plan: string, { id, title, fingerprint }: Task): string {
  return `Merge task ${id}: ${title}\n\n${TRAILER}: ${plan}/${id} ${fingerprint}\n`;
}

/** The merge commit of each task on the plan's own branch, by the task's id. */
export async function mergesOnBranch(git: History, { name, base }: WorkPlan): Promise<Map<string, string>> {
  const tip = await git.tipOf(planBranch(name));
  const merges = tip ? await mergesIn(git, name, `${base.commit}..${tip}`) : [];
  return new Map(merges.map(({ id, commit }) => [id, commit]));
}

/** Also those that reached the base branch. A later plan may use their name and ids for other work. */
export async function mergedTasks(git: History, plan: WorkPlan): Promise<Map<string, string>> {
  const shipped = (await mergesIn(git, plan.name, plan.base.commit)).filter(({ id, fingerprint }) =>
    plan.tasks.some((task) => task.id === id && task.fingerprint === fingerprint),
  );
  return new Map([
    ...shipped.map(({ id, commit }) => [id, commit] as const),
    ...(await mergesOnBranch(git, plan)),
  ]);
}

async function mergesIn(
  git: History,
  plan: string,
  range: string,
): Promise<{ id: string; fingerprint?: string; commit: string }[]> {
  return (await git.trailers(TRAILER, range)).flatMap(({ commit, value }) => {
    const [task = '', fingerprint] = value.trim().split(' ');
    return task.startsWith(`${plan}/`) ? { id: task.slice(plan.length + 1), fingerprint, commit } : [];
  });
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 8);
}
