import { existsSync } from 'node:fs';
import { isOpen, type RunSummary } from '../../../protocol/run';
import { Worktree } from '../../../storage/git/worktree';
import { mergedTasks, planBranch, taskBranch } from '../branches';
import type { Task, WorkPlan } from '../definition';
import {
  type Evidence,
  heldUpBy,
  type Item,
  type Note,
  type TaskEvent,
  taskIn,
  type TaskRecord,
} from '../record';
import { PULL_REQUEST } from '../summary';
import type { PlanRepository } from './repository';

export interface PlanStatus {
  name: string;
  goal: string;
  branch: string;
  base: WorkPlan['base'];
  /** Its open run, if it has one. */
  run: Pick<RunSummary, 'id' | 'status' | 'paused' | 'questions' | 'usage'> | null;
  /** The id of its runs, open or ended. Absent until it has had one. */
  runId?: string;
  /** Reviews and recorded decisions, the closed ones too. */
  items: Item[];
  phases: { name: string; approvedCommit?: string; tasks: TaskStatus[] }[];
  notes: Note[];
  /** The path of the draft. */
  pullRequest: string | null;
}

export interface TaskStatus {
  id: string;
  title: string;
  /** A task is `interrupted` if its run ended under it, and `waiting` for a blocked one. */
  state: TaskRecord['state'] | 'waiting' | 'interrupted';
  reason?: string;
  waitsFor: string[];
  branch: string;
  worktree?: string;
  mergeCommit?: string;
  evidence?: Evidence & { lapsed: boolean };
  timeline: Omit<TaskEvent, 'step'>[];
}

export async function statusOf(
  plan: WorkPlan,
  latest: RunSummary | undefined,
  repo: PlanRepository,
): Promise<PlanStatus> {
  const run =
    latest && isOpen(latest.status)
      ? {
          id: latest.id,
          status: latest.status,
          paused: latest.paused,
          questions: latest.questions,
          usage: latest.usage,
        }
      : null;
  const { name, goal, base } = plan;
  const { repository } = repo;
  const folder = repo.folder(name);
  const { run: runId, tasks = [], rounds = [], items = [], notes = [], approvals = [] } = folder.read() ?? {};
  const held = heldUpBy({ plan, tasks });
  // Once history has been rewritten, only the record may know of the merges.
  const merged = (await repository.git.resolve(base.commit))
    ? await mergedTasks(repository.git, plan)
    : undefined;
  const tips = await repository.git.branchesUnder(taskBranch(name, ''));

  const describe = ({ id, title, fingerprint }: Task): TaskStatus => {
    const { state, reason, evidence, timeline, mergeCommit = merged?.get(id) } = taskIn({ tasks }, id);
    const branch = taskBranch(name, id);
    const worktree = Worktree.find(repository, branch)?.state;
    const tip = worktree?.merging?.commit ?? tips.get(branch);
    const lapsed = evidence?.fingerprint !== fingerprint || (!mergeCommit && evidence.commit !== tip);
    return {
      id,
      title,
      state: mergeCommit
        ? 'merged'
        : held.has(id)
          ? 'waiting'
          : state === 'running' && !run
            ? 'interrupted'
            : state,
      reason,
      waitsFor: held.get(id) ?? [],
      branch,
      worktree: worktree?.path,
      mergeCommit,
      evidence: evidence && { ...evidence, lapsed },
      timeline: timeline.map(({ step, ...moment }) => moment),
    };
  };
  const phases = plan.phases.map((title, index) => ({
    name: title,
    approvedCommit: approvals.findLast(({ phase }) => phase === index + 1)?.commit,
    tasks: plan.tasks.filter(({ phase }) => phase === index + 1).map(describe),
  }));
  const fixes = rounds.filter(({ criteria }) => criteria.length > 0).map(describe);
  const draft = folder.file(PULL_REQUEST);
  return {
    name,
    goal,
    branch: planBranch(name),
    base,
    run,
    runId,
    items,
    phases: fixes.length > 0 ? [...phases, { name: 'Integration review', tasks: fixes }] : phases,
    notes,
    pullRequest: existsSync(draft) ? draft : null,
  };
}
