import { type Client, QueryNotRegisteredError, type WorkflowExecutionDescription } from '@temporalio/client';
import type { CompiledFlow } from '../dsl/compiled-flow';
import { TenutoError } from '../project/errors';
import {
  type Changes,
  CHANGES_QUERY,
  FLOW_QUERY,
  FORMAT_MARKER,
  type Memo,
  MEMO_KEY,
  QUESTION_QUERY,
  type Receipt,
  RECEIPT_QUERY,
  RECORD_KEY,
  type Seen,
} from '../protocol/names';
import type { Question } from '../protocol/run';
import { STEERING_RECEIPT_QUERY, type SteeringReceipt } from '../protocol/steering';
import { rebuild } from '../record/rebuild';
import { historiesOf } from '../record/rebuild/history';
import { loadRecord } from '../record/record-store';
import { recoverIfNeeded, type TaskFailure, troubleOf } from '../record/recovery';
import { type RunRecord, stateOf } from '../record/run-record';
import { StorageError } from '../storage/errors';
import { type Engine, isPassing, type WorkerAddress } from './engine';
import { blankRun, hasClosed } from './summary';

export type Description = WorkflowExecutionDescription;

/** Added to a call's deadline, since a long history takes many pages. */
const REBUILD_MS = 120_000;

/**
 * Reads a run wherever it can be read. One that has closed is read from its record or its history, with no worker. An
 * open one is asked, unless it is stuck.
 */
export class RunReader {
  private last?: { position: string; record: Promise<RunRecord | undefined> };

  constructor(
    private readonly engine: Engine,
    private readonly id: string,
    private readonly worker: WorkerAddress,
  ) {}

  /** For an open run, this restarts the worker if it has died. */
  async describe(): Promise<Description> {
    const info = await this.engine.call(({ workflow }) => workflow.getHandle(this.id).describe());
    if (!hasClosed(info)) await this.engine.call(() => Promise.resolve(), { worker: this.worker });
    return info;
  }

  /** Why the run is stuck, if it is. */
  trouble(info: Description): Promise<TaskFailure | undefined> {
    if (hasClosed(info)) return Promise.resolve(undefined);
    return this.engine.call((client) => troubleOf(client, this.engine.home, info));
  }

  changes(info: Description, seen: Seen): Promise<Changes> {
    return this.ask<Changes>(info, [CHANGES_QUERY, seen], (record, heldUp) => {
      const scratch = record?.input.setting.earlierSpools?.[0] ?? firstRunIdOf(info);
      const changes = record && stateOf(record).view.changes({ revision: 0 }, scratch);
      // Its revisions are not the workflow's, so a watcher has to start over.
      return {
        secrets: [],
        scratch,
        ...changes,
        revision: 0,
        run: { ...(changes?.run ?? blankRun(info)), heldUp },
      };
    });
  }

  async flow(info: Description): Promise<CompiledFlow | undefined> {
    return (
      (await this.ask<CompiledFlow | null>(info, [FLOW_QUERY], (record) => record?.input.plan ?? null)) ??
      undefined
    );
  }

  /** The open question with this id or name, or the reason that there is none. */
  question(info: Description, wanted: string | undefined): Promise<Question | string> {
    return this.ask<Question | string>(info, [QUESTION_QUERY, wanted ?? null], (record, heldUp) =>
      record ? stateOf(record).questions.find(wanted) : (heldUp ?? 'no question is open'),
    );
  }

  receipt(info: Description, id: string): Promise<Receipt | null> {
    return this.ask<Receipt | null>(info, [RECEIPT_QUERY, id], (record) =>
      record ? (stateOf(record).questions.receiptOf(id) ?? null) : null,
    );
  }

  steeringReceipt(info: Description, id: string): Promise<SteeringReceipt | null> {
    return this.ask<SteeringReceipt | null>(info, [STEERING_RECEIPT_QUERY, id], (record) =>
      record ? (stateOf(record).steering.receiptOf(id) ?? null) : null,
    );
  }

  /** Absent if the run never got as far as a compiled flow. */
  record(info: Description): Promise<RunRecord | undefined> {
    const position = positionOf(info);
    if (this.last?.position !== position) {
      const record = this.engine.call((client) => this.load(client, info), { extraMs: REBUILD_MS });
      this.last = { position, record };
      record.catch(() => (this.last = undefined));
    }
    return this.last.record;
  }

  private async load(client: Client, { runId, memo }: Description): Promise<RunRecord | undefined> {
    const { home } = this.engine;
    const hash = memo?.[RECORD_KEY];
    const fromHistory = (): Promise<RunRecord | undefined> =>
      rebuild(historiesOf(client), home, this.id, runId);
    if (typeof hash !== 'string') return fromHistory();
    return loadRecord(home.blobs, hash).catch((error: unknown) => {
      if (error instanceof StorageError) return fromHistory();
      throw error;
    });
  }

  async ask<T>(
    info: Description,
    [query, ...args]: [string, ...unknown[]],
    fromRecord: (record: RunRecord | undefined, heldUp?: string) => T,
  ): Promise<T> {
    if (hasClosed(info)) return fromRecord(await this.record(info));
    let tries = 0;
    const asked = await this.engine.call(
      async (client): Promise<{ answer: T } | { heldUp?: string }> => {
        const handle = client.workflow.getHandle(this.id);
        const latest = tries++ > 0 ? await handle.describe() : info;
        // A query waits for the workflow's task, which cannot be recorded then.
        if (tries > 1 && this.engine.isDiskFull()) return {};
        const trouble = await troubleOf(client, this.engine.home, latest);
        // One of format 1 is about to be recovered by its worker.
        if (!latest.memo?.[FORMAT_MARKER] && (latest.memo?.[MEMO_KEY] as Memo | undefined)?.status) return {};
        if (
          trouble?.needsRecovery &&
          (await recoverIfNeeded(client, this.engine.home, this.id)) === 'recovered'
        )
          return {};
        if (trouble) return { heldUp: `stuck: ${trouble.reason}` };
        try {
          return { answer: await handle.query<T, unknown[]>(query, ...args) };
        } catch (error) {
          // The worker cannot replay it, or it has not yet got going again.
          if (isPassing(error) && !(error instanceof QueryNotRegisteredError)) throw error;
          return {};
        }
      },
      { worker: this.worker },
    );
    if ('answer' in asked) return asked.answer;
    try {
      return fromRecord(await this.record(await this.describe()), asked.heldUp);
    } catch (error) {
      if (!(error instanceof TenutoError)) throw error;
      return fromRecord(undefined, `stuck: ${error.message}`);
    }
  }
}

/** It changes whenever the run may have. */
export function positionOf({ runId, historyLength, raw }: Description): string {
  return `${runId} ${historyLength} ${raw.pendingWorkflowTask?.attempt}`;
}

/** The id of its first Temporal run, which its spool is named after. */
export function firstRunIdOf({ raw }: Description): string {
  return raw.workflowExecutionInfo?.firstRunId ?? '';
}
