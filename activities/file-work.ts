import { isProgram } from '../dsl/programs';
import { isHookFor } from '../project/limits/hooks';
import type { Permission, VerdictInput } from '../protocol/permissions';
import { type AgentSpec, runSpoolOf, type StepContext, type Turn, type TurnRequest } from '../protocol/step';
import type { Home } from '../storage/home';
import { ActivityContext, type WorkerContext } from './context';
import { limitsOf } from './limits/agent';
import { claudeName } from './limits/calls';
import { absolute, realPath } from './sandbox/paths';
import { userHome } from './sandbox/policy';
import { edit } from './tools/edit';
import { write } from './tools/write';

// Which activities may change the working folder. A feature is told of them, so workflows need no command for it.

export interface FileWork {
  by: 'agent' | 'command' | 'merge';
  /** The real path of the one file that it can change, if there is only one. */
  file?: string;
}

/** Nothing that goes wrong in a watcher may fail a run. Each `spool` is a step's or a whole run's. */
export interface FileWatcher {
  during<T>(activity: ActivityContext, work: FileWork, perform: () => Promise<T>): Promise<T>;
  /** It has done for now. Its jobs may be running still. */
  paused(home: Home, spool: string): Promise<void>;
  /** Its jobs have ended. */
  stopped(home: Home, spool: string): Promise<void>;
  /** The work that waits for this is about to go on. */
  answered(home: Home, spool: string, permission: Permission): Promise<void>;
}

type WatchedWorker = WorkerContext & { features: { files: FileWatcher } };

type Activity<Worker, Input, Output> = (worker: Worker, input: Input) => Promise<Output>;

export function asCommand<Worker, Input extends { context: StepContext }, Output>(
  activity: Activity<Worker, Input, Output>,
): Activity<Worker & WatchedWorker, Input, Output> {
  return (worker, input) =>
    worker.features.files.during(new ActivityContext(worker, input.context), { by: 'command' }, () =>
      activity(worker, input),
    );
}

/** A program's turn holds all its work. Another agent's work is in its tool calls. */
export function asTurn<Worker>(
  activity: Activity<Worker, TurnRequest, Turn>,
): Activity<Worker & WatchedWorker, TurnRequest, Turn> {
  return async (worker, request) => {
    const { context, persona: agent } = request;
    const { files } = worker.features;
    const take = (): Promise<Turn> => activity(worker, request);
    // What a program does in a person's terminal is that person's work.
    if (request.terminal) await files.paused(worker.home, context.spool);
    const turn = await (isProgram(agent.runner) && !agent.readOnly && !request.terminal
      ? files.during(new ActivityContext(worker, context), { by: 'agent' }, take)
      : take());
    if (turn.next === 'reply' || turn.next === 'fail') await files.stopped(worker.home, context.spool);
    return turn;
  };
}

/** A merge removes the worktree, and changes the folder that the worktree was made from. */
export function asMerge<Input>(
  activity: Activity<WorkerContext, Input, void>,
  contextOf: (input: Input) => StepContext,
): Activity<WatchedWorker, Input, void> {
  return async (worker, input) => {
    const context = contextOf(input);
    const { files } = worker.features;
    await files.paused(worker.home, runSpoolOf(context.spool));
    const inOrigin = new ActivityContext(worker, {
      ...context,
      cwd: context.checkout?.origin ?? context.cwd,
    });
    return files.during(inOrigin, { by: 'merge' }, () => activity(worker, input));
  };
}

/** What a person changes while a question is open is not the run's work. */
export function beforeQuestions<Worker extends WatchedWorker, Input extends { context: StepContext }>(
  activity: Activity<Worker, Input, void>,
): Activity<Worker, Input, void> {
  return async (worker, input) => {
    await Promise.all([
      worker.features.files.paused(worker.home, input.context.spool),
      activity(worker, input),
    ]);
  };
}

export function beforeVerdict(
  activity: Activity<WorkerContext, VerdictInput, void>,
): Activity<WatchedWorker, VerdictInput, void> {
  return async (worker, input) => {
    await worker.features.files.answered(worker.home, input.context.spool, input.permission);
    await activity(worker, input);
  };
}

export function thenStopped(
  activity: Activity<WorkerContext, string, void>,
): Activity<WatchedWorker, string, void> {
  return async (worker, spool) => {
    await activity(worker, spool);
    await worker.features.files.stopped(worker.home, spool);
  };
}

export function toolWork(
  activity: ActivityContext,
  agent: AgentSpec,
  { name, input }: { name: string; input: unknown },
): FileWork {
  const { context, variables } = activity;
  const tool = [edit, write].find((one) => one.name === name);
  // A hook, such as a formatter, may change any file.
  if (!tool || limitsOf(activity, agent).hooks.some((hook) => isHookFor(hook, claudeName(name))))
    return { by: 'agent' };
  const given = tool.input.safeParse(input).data?.file_path;
  return {
    by: 'agent',
    file: given && realPath(absolute(given, realPath(context.cwd), userHome(variables))),
  };
}
