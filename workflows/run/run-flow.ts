import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  defineQuery,
  isCancellation,
  makeContinueAsNewFunc,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { missingParams } from '../../interpreter';
import { whyUnreadable } from '../../interpreter/journal/entry';
import { MEMO_KEY, taskTimeoutFor } from '../../protocol/names';
import { REMAINS_QUERY } from '../../protocol/resumption';
import type { Run } from '../../protocol/run';
import { describeIssues, parseRunInput } from '../../protocol/schemas';
import { Herald } from '../notify/herald';
import { awaitTurn } from '../queue/turn';
import { activity, causeOf } from '../schedule';
import type { Carried } from './carried';
import { Desk } from './desk';
import { Performance, type ReadyInput } from './performance';
import { brief, Publisher, shortened } from './publish';
import { type End, RunView } from './view';

/** Runs any flow. */
export async function runFlow(raw: unknown, carried?: Carried): Promise<Run> {
  const view = new RunView(carried);
  const desk = new Desk(view, carried);
  let input: ReadyInput | undefined;
  let performance: Performance | undefined;
  const publisher = new Publisher(view, () => input?.plan);
  setHandler(defineQuery<unknown>(REMAINS_QUERY), () => performance?.remains() ?? null);

  let end: End | 'continue';
  try {
    input = await prepare(raw ?? {}, carried);
    open(view, input, carried);
    performance = new Performance(input, view, desk, carried);
    new Herald(view, input.setting).announceQuestions(input.schedule);
    if (input.queue) await awaitTurn(input.queue);
    end = await performance.play();
  } catch (error) {
    end = endFor(error);
  }
  if (end === 'continue') {
    const memo = { ...workflowInfo().memo, [MEMO_KEY]: brief(view.summary()) };
    const next = performance?.carried();
    const workflowTaskTimeout = next && taskTimeoutFor(next.journal);
    return makeContinueAsNewFunc<typeof runFlow>({ memo, workflowTaskTimeout })(input, next);
  }

  if (input) {
    await new Herald(view, input.setting).announceEnd(end);
    await close(input, end);
  }
  view.end(end);
  publisher.publish();
  return resultOf(view);
}

/** A run that another Temporal client started has only a name, and is compiled by the worker. */
async function prepare(raw: unknown, carried?: Carried): Promise<ReadyInput> {
  const { data: input, error } = parseRunInput(raw);
  if (error) throw new Error(`the input is not valid: ${describeIssues(error)}`);
  const unreadable = carried && whyUnreadable(carried.journal);
  if (unreadable) throw new Error(unreadable);
  const { plan, setting, schedule } = input;
  const { workflowId: run, workflowType: flow, firstExecutionRunId: key } = workflowInfo();
  if (!plan || !setting)
    return { ...input, ...(await activity('prepareRun', { run, flow, key }, `compile ${flow}`)) };
  if (schedule === undefined || carried) return { ...input, plan, setting };
  return { ...input, plan, setting: await activity('prepareScheduled', { run, key, setting }, schedule) };
}

function open(view: RunView, { plan, setting, params, budgetUsd }: ReadyInput, carried?: Carried): void {
  view.project = setting.project;
  view.budgetUsd = carried?.ledger.budgetUsd ?? budgetUsd ?? plan.budgetUsd ?? setting.budgetUsd;
  view.secrets.push(...setting.secrets.filter((secret) => !view.secrets.includes(secret)));
  const missing = missingParams(plan, params).map(({ name }) => name);
  if (missing.length > 0) throw new Error(`missing parameters: ${missing.join(', ')}`);
}

function close({ setting }: ReadyInput, { status }: End): Promise<void> {
  const closing = {
    spool: workflowInfo().firstExecutionRunId,
    environment: setting.environment,
    cancelled: status === 'cancelled',
  };
  return CancellationScope.nonCancellable(() => activity('closeRun', closing, 'close the run'));
}

/** The workflow ends as the run did, so that the Temporal UI shows the same. */
function resultOf(view: RunView): Run {
  const result = shortened(view.snapshot());
  const { status, error } = result;
  if (status === 'completed') return result;
  if (status === 'cancelled') throw new CancelledFailure('cancelled');
  throw ApplicationFailure.nonRetryable(
    `${error?.step}: ${error?.message}`,
    status === 'rejected' ? 'Rejected' : 'FlowFailed',
  );
}

/** Even a fault in Tenuto ends the run and says why. Thrown as it is, Temporal would retry it in silence. */
function endFor(error: unknown): End {
  if (isCancellation(error)) return { status: 'cancelled', output: null, error: null };
  return {
    status: 'failed',
    output: null,
    error: { step: workflowInfo().workflowType, message: causeOf(error).error },
  };
}
