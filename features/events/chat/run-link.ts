import {
  type Client,
  QueryNotRegisteredError,
  WorkflowNotFoundError,
  type WorkflowHandle,
} from '@temporalio/client';
import { isPassing } from '../../../client/engine';
import { hasClosed, summaryOf } from '../../../client/summary';
import { type Changes, CHANGES_QUERY, earlierSpoolsIn, QUESTION_QUERY } from '../../../protocol/names';
import { endingIn } from '../../../protocol/questions';
import type { Question, RunStatus } from '../../../protocol/run';
import type { Message } from './store';

/** The run that a message is about, as it stands. */
export class RunLink {
  private constructor(
    /** It names one Temporal run, so that nothing which is sent can reach a later run with the same id. */
    readonly handle: WorkflowHandle | undefined,
    /** Absent while it goes on. */
    readonly ending: RunStatus | 'gone' | undefined,
  ) {}

  /** With `orResumed`, a run that resumes it counts as the same. */
  static async to(client: Client, { run, spool }: Message, { orResumed = false } = {}): Promise<RunLink> {
    try {
      let info = await client.workflow.getHandle(run).describe();
      const isSame =
        info.raw.workflowExecutionInfo?.firstRunId === spool ||
        (orResumed && earlierSpoolsIn(info.memo).includes(spool));
      if (!isSame) info = await client.workflow.getHandle(run, spool).describe();
      const ending = hasClosed(info) ? summaryOf(info).status : isSame ? undefined : 'gone';
      return new RunLink(client.workflow.getHandle(run, info.runId), ending);
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return new RunLink(undefined, 'gone');
      throw error;
    }
  }

  /** The question if it is open. Otherwise its outcome, such as `Approved by Ada`. */
  async question(id: string): Promise<Question | string> {
    const found = await this.query<Question | string>(QUESTION_QUERY, id);
    if (typeof found === 'object' && found.id === id && !this.ending) return found;
    const ending = typeof found === 'string' ? endingIn(found, id) : undefined;
    if (ending === 'withdrawn') return 'Not answered. The run withdrew the question';
    if (ending) return ending.charAt(0).toUpperCase() + ending.slice(1);
    if (!found || !this.ending || this.ending === 'gone') return 'No longer open';
    return `Not answered. The run ${this.ending === 'cancelled' || this.ending === 'rejected' ? 'was ' : ''}${this.ending}`;
  }

  /** Without `steps`, the run comes with none. */
  changes({ steps }: { steps: boolean }): Promise<Changes | undefined> {
    return this.query<Changes>(CHANGES_QUERY, { revision: steps ? 0 : Number.MAX_SAFE_INTEGER });
  }

  /** Absent if the run has ended and cannot be replayed. */
  async query<T>(name: string, argument: unknown): Promise<T | undefined> {
    try {
      return (await this.handle?.query<T, [unknown]>(name, argument)) ?? undefined;
    } catch (error) {
      if (this.ending && (error instanceof QueryNotRegisteredError || !isPassing(error))) return undefined;
      throw error;
    }
  }
}
