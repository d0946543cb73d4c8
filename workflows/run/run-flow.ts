import type { RawValue } from '@temporalio/common';
import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  isCancellation,
  makeContinueAsNewFunc,
  patched,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import type { ParentResult } from '../../activities/parent-result';
import { missingParams } from '../../interpreter';
import { readerOfEvent } from '../../interpreter/event';
import { whereItFailed } from '../../protocol/failure';
import { FORMAT_MARKER, MEMO_KEY, RECORD_KEY, taskTimeoutFor } from '../../protocol/names';
import type { ReadyInput } from '../../protocol/resume-state';
import type { Run } from '../../protocol/run';
import type { Carried } from '../../record/carried';
import { type Chunk, pack, type Packed } from '../../record/chunks';
import { RunState } from '../../record/run-state';
import type { End, RunView } from '../../record/view';
import { activity, causeOf } from '../activity';
import { inline } from '../inline';
import { Notifier } from '../notify/notifier';
import { inOrder } from '../ordering';
import { awaitAdmission } from '../queue/admission';
import { handleEvents } from './event-handlers';
import { brief, Publisher, shortened } from './publish';
import { QuestionHandlers, startTimer } from './question-handlers';
import { RunSegment } from './run-segment';
import { prepare, startingPoint } from './start';
import { SteeringHandlers } from './steering-handlers';

/** Runs any flow. */
export function runFlow(raw: unknown, ...packed: Packed | []): Promise<Run | RawValue> {
  if (!patched(FORMAT_MARKER))
    throw new Error('This run has format 1. Its worker will recover it from its history');
  return inOrder(() => perform(raw, packed));
}

async function perform(raw: unknown, packed: Packed | []): Promise<Run | RawValue> {
  const start = await startingPoint(raw, packed);
  const { workflowId: id, workflowType: flow, firstExecutionRunId, startTime } = workflowInfo();
  const newSpool = (): string => `${firstExecutionRunId}/${uuid4().slice(-12)}`;
  const identity = { id, flow, startedAt: startTime.toISOString(), now: () => Date.now(), newSpool };
  const state = new RunState(identity, startTimer, start.carried);
  const { view } = state;
  const questions = new QuestionHandlers(state.questions);
  const orders = new SteeringHandlers(state.steering);
  handleEvents(state.events);
  let input: ReadyInput | undefined;
  let segment: RunSegment | undefined;
  const publisher = new Publisher(view, () => input);

  let end: End;
  try {
    input = await prepare(start);
    state.open(input);
    const missing = missingParams(input.plan, input.params).map(({ name }) => name);
    if (missing.length > 0) throw new Error(`missing parameters: ${missing.join(', ')}`);
    if (input.event === undefined && readerOfEvent(input.plan))
      throw new Error('the flow reads {event}, but the input has no `event`');
    segment = new RunSegment(input, state, questions, orders);
    new Notifier(view, input.setting).announceQuestions(input.schedule);
    if (input.queue && !start.isAdmitted) await awaitAdmission(input.queue);
    const ending = await segment.run();
    // Not awaited, since it ends the workflow by throwing.
    if (ending === 'continue') return rollOver(view, input, segment.carried(), start.chunks);
    end = ending;
  } catch (error) {
    end = endFor(error);
  }

  state.events.isClosed = true;
  const at = view.time();
  let record: string | null = null;
  if (input) {
    await new Notifier(view, input.setting).announceEnd(end);
    record = await close(input, view, { ...end, at }, segment && pack(segment.carried(), start.chunks));
  }
  const handingOver = wholeForParent(view, end);
  const forParent = handingOver && (await handingOver);
  view.end(end, at);
  publisher.publish({ [RECORD_KEY]: record });
  return forParent ? inline({ ...resultOf(view), ...forParent }) : resultOf(view);
}

async function rollOver(view: RunView, input: ReadyInput, carried: Carried, chunks: Chunk[]): Promise<never> {
  const memo = { ...workflowInfo().memo, [MEMO_KEY]: brief(view.summary()) };
  const workflowTaskTimeout = taskTimeoutFor(carried.journal);
  return makeContinueAsNewFunc<typeof runFlow>({ memo, workflowTaskTimeout })(
    input,
    ...pack(carried, chunks),
  );
}

/** Returns the hash of the run's record. If this fails, the run is read from its history, and its worker tidies up. */
function close(
  input: ReadyInput,
  view: RunView,
  end: End & { at: string },
  packed?: Packed,
): Promise<string | null> {
  const { workflowId: id, workflowType: flow, firstExecutionRunId: spool } = workflowInfo();
  const { environment, earlierSpools } = input.setting;
  const record = packed && { id, flow, input, vars: view.variables.all(), end, packed };
  const closing = { spool, earlierSpools, environment, cancelled: end.status === 'cancelled', record };
  return CancellationScope.nonCancellable(() =>
    activity('closeRun', closing, 'close the run').catch(() => null),
  );
}

/** For a run that a user's own workflow started as its child. */
function wholeForParent(view: RunView, { status, output }: End): Promise<ParentResult> | undefined {
  if (!workflowInfo().parent || status !== 'completed' || !patched('tenuto:whole-result')) return undefined;
  const values = view.hidingSecrets({ output, vars: view.variables.all() });
  return CancellationScope.nonCancellable(() => activity('resultForParent', values, 'hand over the result'));
}

/** The workflow ends as the run did, so that the Temporal UI shows the same. */
function resultOf(view: RunView): Run {
  const result = shortened(view.snapshot());
  const { status, error } = result;
  if (status === 'completed') return result;
  if (status === 'cancelled') throw new CancelledFailure('cancelled');
  throw ApplicationFailure.nonRetryable(
    `${error && whereItFailed(error)}: ${error?.message}`,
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
