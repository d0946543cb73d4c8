import type { Result } from '../interpreter';
import type { StepCall } from '../interpreter/steps/activity';
import type { PartContext, StepContext } from '../protocol/step';
import type { WorkerContext } from './context';
import { answerDailyBudget, watchDailyBudget } from './daily-budget/watch';
import type { WorkerWithFeatures } from './features';
import { asCommand, asMerge, asTurn, beforeQuestions, beforeVerdict, thenStopped } from './file-work';
import { fingerprintFiles } from './fingerprint';
import { commitWorktree, mergeWinner } from './git/best';
import { mergeWorktree, openWorktree } from './git/worktrees';
import { endJobs } from './jobs/end-jobs';
import {
  asSteps,
  readValue,
  runCommandStep,
  storeValue,
  withEscapedValues,
  withValues,
} from './large-values';
import { callMcp } from './mcp/step';
import { deliver } from './notify/deliver';
import { announceEnd, announceQuestions, notify } from './notify/notify';
import { lookForSkips } from './notify/skips';
import { operate } from './operations';
import { resultForParent } from './parent-result';
import { awaitEnd, joinQueue } from './queue';
import { recoverRun } from './recover';
import { closeRun, isAvailable, prepareRun } from './run';
import { recordVerdict } from './sandbox/permissions';
import { prepareScheduled } from './scheduled';
import { interruptTurn } from './steering/interruption';
import { watchTerminal } from './steering/watch-terminal';
import { supervised } from './supervised';
import { callTool } from './tools/call-tool';
import { takeTurn } from './turn';
import { callUserActivity, cancelUserActivity } from './user-activity';

type StepActivity<Call extends StepCall> = (
  worker: WorkerWithFeatures,
  input: Call['input'] & { context: Call extends { part: number } ? PartContext : StepContext },
) => Promise<Result>;

/** The work of the steps in `interpreter/steps/activity.ts`. */
const STEP_ACTIVITIES = {
  callMcp: asCommand(callMcp),
  operate: (worker, input) =>
    (worker.features.operations()[input.operation]?.changesNoFiles ? operate : asCommand(operate))(
      worker,
      input,
    ),
  callUserActivity,
} satisfies { [Call in StepCall as Call['activity']]: StepActivity<Call> };

const ACTIVITIES = {
  prepareRun,
  isAvailable,
  closeRun,
  recoverRun,
  readValue,
  storeValue,
  resultForParent,
  fingerprintFiles: withValues(fingerprintFiles),
  runCommand: asCommand(runCommandStep),
  endJobs: thenStopped(endStep),
  recordVerdict: beforeVerdict(recordVerdict),
  takeTurn: withEscapedValues(asTurn(takeTurn)),
  watchDailyBudget,
  answerDailyBudget,
  interruptTurn,
  watchTerminal,
  callTool: withValues(callTool),
  ...asSteps(STEP_ACTIVITIES),
  openWorktree: withValues(openWorktree),
  commitWorktree,
  mergeWorktree: asMerge(mergeWorktree, (context) => context),
  mergeWinner: asMerge(mergeWinner, ({ context }) => context),
  notify: withValues(notify),
  announceQuestions: beforeQuestions(announceQuestions),
  announceEnd,
  deliver,
  lookForSkips,
  joinQueue,
  awaitEnd,
  prepareScheduled,
  doNothing,
};

async function endStep(worker: WorkerContext, spool: string): Promise<void> {
  await endJobs(worker, spool);
  await cancelUserActivity(worker, spool);
}

/** Ends a workflow task and starts the next, sooner than the shortest timer would. */
function doNothing(): Promise<void> {
  return Promise.resolve();
}

export type Activities = {
  [Name in keyof typeof ACTIVITIES]: (
    input: Parameters<(typeof ACTIVITIES)[Name]>[1],
  ) => ReturnType<(typeof ACTIVITIES)[Name]>;
};

type Activity = (worker: WorkerWithFeatures, input: never) => Promise<unknown>;

export function createActivities(worker: WorkerWithFeatures): Activities {
  const bound = Object.entries<Activity>(ACTIVITIES).map(([name, activity]) => [
    name,
    (input: never) => supervised(worker, input, () => activity(worker, input)),
  ]);
  return Object.fromEntries(bound) as Activities;
}
