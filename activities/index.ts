import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import type { Host } from './context';
import { mergeWorktree, openWorktree } from './git/worktrees';
import { runCommand } from './jobs/command';
import { endJobs } from './jobs/end-jobs';
import { callMcp } from './mcp/step';
import { deliver } from './notify/deliver';
import { announceEnd, announceQuestions, notify } from './notify/notify';
import { lookForSkips } from './notify/skips';
import { operate } from './operations';
import { awaitEnd, joinQueue } from './queue';
import { closeRun, isAvailable, prepareRun } from './run';
import { prepareScheduled } from './scheduled';
import { callTool } from './tools/call-tool';
import { takeTurn } from './turn';

const ACTIVITIES = {
  prepareRun,
  isAvailable,
  closeRun,
  runCommand,
  endJobs,
  takeTurn,
  callTool,
  callMcp,
  operate,
  openWorktree,
  mergeWorktree,
  notify,
  announceQuestions,
  announceEnd,
  deliver,
  lookForSkips,
  joinQueue,
  awaitEnd,
  prepareScheduled,
  doNothing,
};

/** Ends a workflow task and starts the next, sooner than the shortest timer would. */
function doNothing(): Promise<void> {
  return Promise.resolve();
}

const HEARTBEAT_MS = 1000;

export type Activities = {
  [Name in keyof typeof ACTIVITIES]: (
    input: Parameters<(typeof ACTIVITIES)[Name]>[1],
  ) => ReturnType<(typeof ACTIVITIES)[Name]>;
};

type Activity = (host: Host, input: never) => Promise<unknown>;

export function createActivities(host: Host): Activities {
  const bound = Object.entries<Activity>(ACTIVITIES).map(([name, activity]) => [
    name,
    (input: never) => supervised(() => activity(host, input)),
  ]);
  return Object.fromEntries(bound) as Activities;
}

/**
 * Heartbeats run on their own timer, so no slow call is taken for a dead worker. Only a failure that says
 * so is retried: any other error is a fault, and retrying it would look like a hung run.
 */
async function supervised<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    return await work();
  } catch (error) {
    if (context.cancellationSignal.aborted) throw new CancelledFailure('detached');
    throw error instanceof ApplicationFailure
      ? error
      : ApplicationFailure.fromError(error, { nonRetryable: true });
  } finally {
    clearInterval(heartbeat);
  }
}
