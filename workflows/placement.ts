import {
  type ActivityInput,
  CancellationScope,
  scheduleActivity,
  upsertMemo,
  workflowInfo,
  type WorkflowInterceptors,
  type WorkflowOutboundCallsInterceptor,
} from '@temporalio/workflow';
import { isProgram } from '../dsl/programs';
import { AGENT_WORKFLOW } from '../protocol/names';
import { CLAIM_ACTIVITY, HOLDER_KEY, holderIn, isPool, ownQueue } from '../protocol/pool';
import type { StepContext, TurnRequest } from '../protocol/step';
import { OWN_WORKFLOWS } from '../protocol/workflow-types';

/** In a pool, sends each activity to the worker that holds the run, unless any worker will do. */
export function interceptors(): WorkflowInterceptors {
  const { taskQueue, workflowType } = workflowInfo();
  // Runs and their agents have files. Tenuto's other workflows do not.
  const hasFiles = workflowType === AGENT_WORKFLOW || !OWN_WORKFLOWS.includes(workflowType);
  if (!isPool(taskQueue) || !hasFiles) return {};
  let found: Promise<string> | undefined;
  // The memo is not decoded yet when interceptors are made.
  const holder = (): Promise<string> => (found ??= Promise.resolve(holderIn(workflowInfo().memo) ?? claim()));

  const placement: WorkflowOutboundCallsInterceptor = {
    async scheduleActivity(input, next) {
      // A run that is being recovered learns its holder from its history.
      if (input.activityType === CLAIM_ACTIVITY || input.activityType === 'recoverRun') return next(input);
      const queue = needsNoFiles(input) ? taskQueue : ownQueue(taskQueue, await holder());
      return next({ ...input, options: { ...input.options, taskQueue: queue, activityId: idOf(input) } });
    },
    async startChildWorkflowExecution(input, next) {
      const memo = { ...input.options.memo, [HOLDER_KEY]: await holder() };
      return next({ ...input, options: { ...input.options, memo } });
    },
    async continueAsNew(input, next) {
      const memo = { [HOLDER_KEY]: await holder(), ...(input.options.memo ?? workflowInfo().memo) };
      return next({ ...input, options: { ...input.options, memo } });
    },
  };
  return { outbound: [placement] };
}

/** For a run that was not started on a worker's machine. */
async function claim(): Promise<string> {
  const holder = await CancellationScope.nonCancellable(() =>
    scheduleActivity<string>(CLAIM_ACTIVITY, [], { summary: 'find a worker', startToCloseTimeout: '5s' }),
  );
  upsertMemo({ [HOLDER_KEY]: holder });
  return holder;
}

/** A program works in the folder, and the first turn of any agent but a judge reads the project's notes. */
function needsNoFiles({ activityType, args }: ActivityInput): boolean {
  if (activityType !== 'takeTurn') return activityType === 'doNothing';
  const { persona: agent, conversation, hasWaited } = args[0] as TurnRequest;
  return !isProgram(agent.runner) && !hasWaited && (conversation !== undefined || agent.base === 'judge');
}

/** The server lists pending activities by id alone, so the id tells `status` which step each one is for. */
function idOf({ seq, args }: ActivityInput): string {
  const { context } = (args[0] ?? {}) as { context?: StepContext };
  return context ? `${seq}@${context.spool}` : `${seq}`;
}
