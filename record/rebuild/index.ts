import { EMPTY_JOURNAL, JOURNAL_VERSION, whyUnreadable } from '../../interpreter/journal/entry';
import { type Memo, MEMO_KEY } from '../../protocol/names';
import { HOLDER_KEY } from '../../protocol/pool';
import { ADMIT_SIGNAL } from '../../protocol/queues';
import type { ReadyInput } from '../../protocol/resume-state';
import { parseRunInput, type RunSetting } from '../../protocol/schemas';
import { StorageError } from '../../storage/errors';
import { FORMATS, refuseNewer } from '../../storage/format';
import type { Stores } from '../../storage/payloads';
import type { Carried } from '../carried';
import { type Packed, unpack } from '../chunks';
import type { RunRecord } from '../run-record';
import { ValueStore } from '../value-store';
import { factsIn } from './facts';
import { EarlierByHash, upgraded } from './format-1';
import { Decoder, formatOf, type Histories, type HistoryEvent, timeOf } from './history';
import { replay, type Replayed, type Setup } from './replay';

/** The reason of the reset by which Tenuto recovers a run. */
export const RECOVERY = 'Tenuto recovers this run from its history';

export interface Rebuilt extends RunRecord {
  /** The spools of cancelled steps whose processes may still be running. */
  abandoned: string[];
  isCancelRequested: boolean;
  /** In a pool, the worker that took it, if it was not started on one. */
  holder?: string;
}

/**
 * Makes a run's record from its events, for a run that has none: it was terminated, cannot be replayed, or has format
 * 1. Absent if the run never got as far as a compiled flow. It has an `end` only if the run itself said so.
 */
export async function rebuild(
  histories: Histories,
  stores: Stores,
  workflowId: string,
  runId?: string,
): Promise<Rebuilt | undefined> {
  const decoder = new Decoder(stores);
  const events = await histories(workflowId, runId);
  const started = events[0]?.workflowExecutionStartedEventAttributes;
  if (!started) return undefined;
  refuseNewer(`the run ${workflowId}`, formatOf(events), FORMATS.history);
  const recovered = await decoder.resultOf<Pick<RunRecord, 'input' | 'carried'>>(events, 'recoverRun');
  const reset = events.findLast(
    (event) => event.workflowTaskFailedEventAttributes?.baseRunId,
  )?.workflowTaskFailedEventAttributes;
  if (!recovered && reset?.baseRunId && reset.failure?.message === RECOVERY)
    return rebuild(histories, stores, workflowId, reset.baseRunId);

  const { input, carried: start } = recovered ?? (await startOf(events, decoder));
  if (!input) return undefined;
  const unreadable = start && whyUnreadable(start.journal);
  if (unreadable) throw new StorageError(`${workflowId} cannot be read: ${unreadable}`);
  const isFormat1 = start ? start.journal.version < JOURNAL_VERSION : formatOf(events) === 1;
  const setup: Setup = {
    id: workflowId,
    flow: started.workflowType?.name ?? '',
    chain: started.firstExecutionRunId ?? '',
    startedAt: timeOf(events[0]),
    input,
    start,
    values: ValueStore.of(stores.blobs),
    catchUp: async (accounts, account) =>
      accounts.catchUp(account, await histories(`${workflowId}/${account.spool}`), decoder),
  };
  const { carried, vars, ending, abandoned } = await (isFormat1 ? replayFormat1 : replay)(
    setup,
    factsIn(events, decoder),
  );

  const wasAdmitted = events.some(
    (event) => event.workflowExecutionSignaledEventAttributes?.signalName === ADMIT_SIGNAL,
  );
  const wasQueued = recovered ? recovered.carried.queued : !started.continuedExecutionRunId;
  return {
    id: setup.id,
    flow: setup.flow,
    input,
    carried: { ...carried, queued: input.queue !== undefined && wasQueued && !wasAdmitted },
    vars,
    end: await endOf(events, decoder, ending),
    abandoned,
    holder: await decoder.lastInMemo<string>(events, HOLDER_KEY),
    isCancelRequested: events.some((event) => event.workflowExecutionCancelRequestedEventAttributes),
  };
}

async function startOf(
  events: HistoryEvent[],
  decoder: Decoder,
): Promise<{ input?: ReadyInput; carried?: Carried }> {
  const [raw, head, ...segments] = await decoder.all<[unknown, ...(Packed | [])]>(
    events[0]?.workflowExecutionStartedEventAttributes?.input,
  );
  const { data } = parseRunInput(raw ?? {});
  const input = { ...data, ...(await decoder.resultOf<Partial<ReadyInput>>(events, 'prepareRun')) };
  const isScheduled = input.schedule !== undefined && !head;
  const setting = isScheduled
    ? await decoder.resultOf<RunSetting>(events, 'prepareScheduled')
    : input.setting;
  const { plan: flow, params = {} } = input;
  return {
    input: flow && setting && { ...input, params, plan: flow, setting },
    carried: head && unpack([head, ...segments]),
  };
}

/** Once as it ran, and once more to see it as today's engine would have. */
async function replayFormat1(setup: Setup, facts: ReturnType<typeof factsIn>): Promise<Replayed> {
  const earlier = new EarlierByHash(setup.start?.journal ?? EMPTY_JOURNAL);
  const { carried, abandoned } = await replay({ ...setup, earlier }, facts);
  const journal = await upgraded(carried.journal, earlier.rest(), setup.values);
  return { ...(await replay({ ...setup, start: { ...carried, journal } }, [])), abandoned };
}

async function endOf(
  events: HistoryEvent[],
  decoder: Decoder,
  ending: Replayed['ending'],
): Promise<RunRecord['end']> {
  const memo = await decoder.lastInMemo<Memo>(events, MEMO_KEY);
  const { status = 'running', output = null, error = null, endedAt } = memo ?? {};
  if (status === 'running' || status === 'waiting' || !endedAt) return undefined;
  // The memo has only the start of a long text.
  return { output, error, ...(status !== 'cancelled' && ending), status, at: endedAt };
}
