import { CancellationScope, patched, upsertMemo, workflowInfo } from '@temporalio/workflow';
import { JOURNAL_VERSION, whyUnreadable } from '../../interpreter/journal/entry';
import { HOLDER_KEY } from '../../protocol/pool';
import type { ReadyInput } from '../../protocol/resume-state';
import { describeIssues, parseRunInput } from '../../protocol/schemas';
import type { Carried } from '../../record/carried';
import { type Chunk, type Packed, unpack } from '../../record/chunks';
import { activity, causeOf } from '../activity';

/** Where a Temporal run takes up the flow. */
export interface Start {
  input: unknown;
  carried?: Carried;
  chunks: Chunk[];
  /** In its queue, if it has one. */
  isAdmitted: boolean;
  /** Why it cannot go on. */
  problem?: string;
}

/** A run that was reset to recover it, or that carries format 1, starts from what its history shows. */
export async function startingPoint(input: unknown, packed: Packed | []): Promise<Start> {
  const { workflowId, runId, originalExecutionRunId, continuedFromExecutionRunId, unsafe } = workflowInfo();
  const [head, ...chunks] = packed;
  const start: Start = { input, chunks, isAdmitted: continuedFromExecutionRunId !== undefined };
  const problem = head && whyUnreadable(head.journal);
  if (problem) return { ...start, problem };

  // In a replay the marker decides: a person may have reset the run to a later point, which has none before it.
  const isReset = (unsafe.isReplaying || runId !== originalExecutionRunId) && patched('tenuto:reset');
  if (isReset || (head && head.journal.version < JOURNAL_VERSION)) {
    try {
      const recovered = await CancellationScope.nonCancellable(() =>
        activity('recoverRun', { workflowId, runId }, 'recover from history'),
      );
      if (recovered?.holder) upsertMemo({ [HOLDER_KEY]: recovered.holder });
      if (recovered) return { ...recovered, chunks: [], isAdmitted: !recovered.carried.queued };
    } catch (error) {
      return { ...start, problem: causeOf(error).error };
    }
  }
  return { ...start, carried: head && unpack([head, ...chunks]) };
}

/** A run that another Temporal client started has only a name, and is compiled by the worker. */
export async function prepare({ input: raw, carried, problem }: Start): Promise<ReadyInput> {
  if (problem) throw new Error(problem);
  const { data: input, error } = parseRunInput(raw ?? {});
  if (error) throw new Error(`the input is not valid: ${describeIssues(error)}`);
  const { plan: compiled, setting, schedule } = input;
  const { workflowId: run, workflowType: flow, firstExecutionRunId: key } = workflowInfo();
  if (!compiled || !setting)
    return { ...input, ...(await activity('prepareRun', { run, flow, key }, `compile ${flow}`)) };
  if (schedule === undefined || carried) return { ...input, plan: compiled, setting };
  return {
    ...input,
    plan: compiled,
    setting: await activity('prepareScheduled', { run, key, setting }, schedule),
  };
}
