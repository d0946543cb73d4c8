import { type ActivityContext, detachSignal } from '../../../activities/context';
import { missingWorktreeMessage } from '../../../activities/git/worktrees';
import { trustedVariables } from '../../../activities/sandbox/program';
import { Repository } from '../../../storage/git/repository';
import { Worktree } from '../../../storage/git/worktree';
import { planBranch, taskOfBranch } from '../branches';
import type { Task, WorkPlan } from '../definition';
import { PlanFolder } from '../folder';
import { definitionOf, type PlanRecord, type TaskEvent, taskIn, type TaskRecord } from '../record';

/** What an operation on a plan has to work with. `record` is as it was when the operation began. */
export class PlanContext {
  readonly plan: WorkPlan;
  readonly branch: string;
  readonly folder: PlanFolder;
  readonly record: PlanRecord;

  constructor(
    readonly activity: ActivityContext,
    readonly repository: Repository,
    name: string,
  ) {
    this.folder = new PlanFolder(repository.shared, name);
    const record = this.folder.read();
    if (!record) throw new Error(`the plan ${name} has not been opened`);
    this.record = record;
    this.plan = record.plan;
    this.branch = planBranch(name);
  }

  static async of(activity: ActivityContext, name: string): Promise<PlanContext> {
    return new PlanContext(
      activity,
      await Repository.around(activity.context.cwd, trustedVariables(activity)),
      name,
    );
  }

  async tip(): Promise<string> {
    const tip = await this.repository.git.tipOf(this.branch);
    if (!tip) throw new Error(`the branch ${this.branch} is gone`);
    return tip;
  }

  /** Does a part of the operation, unless an earlier attempt finished that part. */
  once<T>(name: string, work: () => Promise<T>): Promise<T> {
    return this.activity.step.part(name).once(work, detachSignal());
  }

  /** Changes the record, unless an earlier attempt of this step did. Either way, it returns what `change` gave. */
  changeOnce<T>(change: (record: PlanRecord) => T): Promise<T> {
    return this.folder.update(
      (record) =>
        ((record.receipts ??= {})[this.activity.context.spool] ??= { result: change(record) }).result as T,
    );
  }

  /** Adds to a task's timeline, and makes `change`, unless an earlier attempt of this step did. */
  tell(
    id: string,
    kind: TaskEvent['kind'],
    text: string,
    change?: (task: TaskRecord, record: PlanRecord) => void,
  ): Promise<TaskRecord> {
    const step = this.activity.context.spool;
    return this.folder.update((record) => {
      const task = taskIn(record, id);
      if (task.timeline.some((moment) => moment.step === step && moment.kind === kind)) return task;
      task.timeline.push({ at: new Date().toISOString(), kind, text, step });
      change?.(task, record);
      return task;
    });
  }
}

/** The same for one task, which is known by the worktree that the step runs in. */
export class TaskContext extends PlanContext {
  readonly task: Task;
  readonly progress: TaskRecord;

  private constructor(
    activity: ActivityContext,
    readonly worktree: Worktree,
    names: { plan: string; task: string },
  ) {
    super(activity, worktree.repository, names.plan);
    const task = definitionOf(this.record, names.task);
    if (!task) throw new Error(`the plan ${names.plan} has no task ${names.task}`);
    this.task = task;
    this.progress = taskIn(this.record, task.id);
  }

  static async in(activity: ActivityContext): Promise<TaskContext> {
    const { checkout } = activity.context;
    const names = checkout && taskOfBranch(checkout.branch);
    if (!names) throw new Error('this step works only in a task of `tenuto plan run`');
    const worktree = Worktree.find(
      await Repository.around(checkout.origin, trustedVariables(activity)),
      checkout.branch,
    );
    if (!worktree || worktree.state.wasLost)
      throw new Error(`${missingWorktreeMessage(checkout)}. Run the plan again`);
    return new TaskContext(activity, worktree, names);
  }

  note(
    kind: TaskEvent['kind'],
    text: string,
    change?: (task: TaskRecord, record: PlanRecord) => void,
  ): Promise<TaskRecord> {
    return this.tell(this.task.id, kind, text, change);
  }

  /** Where the task's own changes begin. */
  async start(): Promise<string> {
    const { git, state } = this.worktree;
    return state.merging?.tip ?? git.run(['merge-base', 'HEAD', `refs/heads/${this.branch}`]);
  }
}
