import { z } from 'zod';
import { leaveMerge } from '../../../activities/git/merge';
import { Repository } from '../../../storage/git/repository';
import { Worktree } from '../../../storage/git/worktree';
import { workerOperation } from '../../operation';
import { mergedTasks, planBranch, shortCommit, taskBranch } from '../branches';
import { type Decision, MODES, type Task, workPlanSchema } from '../definition';
import { PlanFolder } from '../folder';
import { addItem, heldUpBy, type PlanRecord, RECORD_FORMAT, taskIn } from '../record';
import { progressReport } from '../summary';
import { PlanContext } from './context';

/** Before the first phase a flow has no number, and gives empty text. */
const phaseNumber = z.coerce.number();

/** Makes the plan's branch, and brings the record in line with what git says is merged. */
export const openPlan = workerOperation(
  {
    plan: z
      .string()
      .transform((text): unknown => JSON.parse(text))
      .pipe(workPlanSchema),
    mode: z.enum(MODES),
  },
  async ({ context, variables }, { plan, mode }) => {
    const repository = await Repository.around(context.cwd, variables);
    const { git } = repository;
    const branch = planBranch(plan.name);
    const tip = await git.tipOf(branch);
    const isBehind = tip && (await git.contains(plan.base.commit, tip)) && !(await git.checkoutOf(branch));
    if (!tip || isBehind) await repository.moveBranch(branch, plan.base.commit, tip);

    const merged = await mergedTasks(git, plan);
    for (const id of merged.keys()) {
      const worktree = Worktree.find(repository, taskBranch(plan.name, id));
      if (worktree) await leaveMerge(worktree);
    }
    const branches = await git.branchesUnder(taskBranch(plan.name, ''));
    const run = { plan, run: context.run, mode };
    const lists = {
      rounds: [],
      tasks: [],
      answers: [],
      notes: [],
      messages: [],
      items: [],
      closings: [],
      approvals: [],
    };
    await new PlanFolder(repository.shared, plan.name).update(
      (record) => {
        Object.assign(record, run, { earlierRounds: record.rounds.length, receipts: undefined });
        for (const { id } of plan.tasks) {
          const mergeCommit = merged.get(id);
          // What an agent did is lost if its branch has been thrown away.
          const isUndone = !mergeCommit && !branches.has(taskBranch(plan.name, id));
          const fresh = {
            state: mergeCommit ? 'merged' : 'pending',
            mergeCommit,
            reason: undefined,
            gaps: [],
            fixes: 0,
          };
          Object.assign(
            taskIn(record, id),
            fresh,
            isUndone && { workedOn: undefined, summary: undefined, deviation: undefined },
          );
        }
      },
      { format: RECORD_FORMAT, ...run, ...lists, earlierRounds: 0 },
    );
    return { name: plan.name, branch, parallel: plan.parallel };
  },
);

/** The tasks to run before the next stop, and the deferred decisions to ask first. */
export const nextPhase = workerOperation(
  { plan: z.string(), after: phaseNumber },
  async (activity, given) => {
    const { record, plan, folder } = await PlanContext.of(activity, given.plan);
    const open = startable(record, given.after);
    const number = record.mode === 'phase' ? (open[0]?.phase ?? plan.phases.length) : plan.phases.length;
    const tasks = open.filter(({ phase }) => phase <= number);
    const deferred = plan.decisions.filter((decision) => isOpenFor(decision, tasks, record));
    if (record.mode !== 'phase' && deferred.length > 0)
      await folder.update((latest) => takeRecommended(latest, deferred));

    // A task that names what it needs waits for nothing else.
    const awaitedBy = (task: Task): Task[] =>
      tasks.filter(({ id, phase }) =>
        task.dependsOn.length > 0 ? task.dependsOn.includes(id) : phase < task.phase,
      );
    return {
      number,
      decisions: record.mode === 'phase' ? deferred : [],
      tasks: tasks.map((task) => ({
        id: task.id,
        branch: taskBranch(plan.name, task.id),
        after: awaitedBy(task).map(({ id }) => id),
      })),
    };
  },
);

export const settleDecision = workerOperation(
  { plan: z.string(), question: z.string(), answer: z.string() },
  async (activity, { plan, question, answer }) => {
    const context = await PlanContext.of(activity, plan);
    await context.changeOnce(({ answers }) => answers.push({ question, answer }));
    return answer;
  },
);

/** `more` is whether a later phase has a task that can start. */
export const endPhase = workerOperation({ plan: z.string(), phase: phaseNumber }, async (activity, given) => {
  const context = await PlanContext.of(activity, given.plan);
  const { record, plan } = context;
  const [next] = startable(record, given.phase);
  const commit = await context.tip();
  return {
    more: next !== undefined,
    next: next ? plan.phases[next.phase - 1] : '',
    commit,
    short: shortCommit(commit),
    report: progressReport(record),
  };
});

/** An approval is of a commit. Says whether the branch is still there. */
export const approvePhase = workerOperation(
  { plan: z.string(), phase: phaseNumber, commit: z.string() },
  async (activity, { plan, phase, commit }) => {
    const context = await PlanContext.of(activity, plan);
    const tip = await context.tip();
    return context.changeOnce(({ approvals }) => {
      if (commit === tip) approvals.push({ phase, commit, at: new Date().toISOString() });
      return commit === tip;
    });
  },
);

function startable(record: PlanRecord, afterPhase: number): Task[] {
  const held = heldUpBy(record);
  return record.plan.tasks.filter(
    ({ id, phase }) => phase > afterPhase && taskIn(record, id).state !== 'merged' && !held.has(id),
  );
}

function isOpenFor({ question, answer, affects }: Decision, tasks: Task[], { answers }: PlanRecord): boolean {
  const matters = tasks.some(({ id }) => affects.length === 0 || affects.includes(id));
  return matters && !answer && !answers.some((one) => one.question === question);
}

function takeRecommended(record: PlanRecord, decisions: Decision[]): void {
  for (const {
    question,
    options: [answer = ''],
  } of decisions) {
    record.answers.push({ question, answer });
    addItem(record, {
      kind: 'decision',
      text: `${question} It was deferred, so the recommendation was taken: ${answer}`,
    });
  }
}
