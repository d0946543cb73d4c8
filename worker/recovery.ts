import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Logger } from '@temporalio/common';
import { AGENT_WORKFLOW, FORMAT_MARKER } from '../protocol/names';
import { quoted } from '../protocol/visibility';
import { OWN_WORKFLOWS } from '../protocol/workflow-types';
import { recoverIfNeeded } from '../record/recovery';
import type { Home } from '../storage/home';
import { log } from './logger';

const LOOK_MS = 1000;
/** A failure is logged before the server has it, which may be only when the task has timed out. */
const LOOKS_PER_HINT = 12;
/** For a failure that nothing here has logged. */
const SWEEP_MS = 5 * 60_000;
/** The last worker may have died in the middle of a task. */
const FIRST_SWEEP_MS = 15_000;

/** Finds the open runs that cannot be replayed, and sets them going again. */
export class Recovery {
  /** The Temporal run ids that the SDK has warned of, with how many more looks each gets. */
  private readonly hints = new Map<string, number>();

  /** The SDK tells of a failed workflow task only in its log. That is a hint: the server says what is wrong. */
  listeningTo(logger: Logger): Logger {
    const hear = (fields: Record<string, unknown> = {}): void => {
      if (fields.sdkComponent === 'core' && typeof fields.runId === 'string')
        this.hints.set(fields.runId, LOOKS_PER_HINT);
    };
    return {
      ...logger,
      log(level, message, fields) {
        hear(fields);
        logger.log(level, message, fields);
      },
      warn(message, fields) {
        hear(fields);
        logger.warn(message, fields);
      },
    };
  }

  async watchForStuckRuns(client: Client, home: Home, taskQueue: string): Promise<never> {
    const look = async (filter: string, isSuspect: boolean): Promise<void> => {
      const query = `TaskQueue = ${quoted(taskQueue)} AND ExecutionStatus = 'Running'${filter}`;
      for await (const { workflowId, runId, type, memo } of client.workflow.list({ query })) {
        const isRun = !OWN_WORKFLOWS.includes(type);
        if (!(isSuspect ? isRun || type === AGENT_WORKFLOW : isRun && !memo?.[FORMAT_MARKER])) continue;
        const outcome = await recoverIfNeeded(client, home, workflowId).catch(warn);
        if (outcome === 'recovered') log.info({ workflowId }, 'Recovering a run from its history');
        else if (outcome === 'look again') this.hints.set(runId, LOOKS_PER_HINT);
      }
    };
    await look('', false).catch(warn);
    for (let sweepAt = Date.now() + FIRST_SWEEP_MS; ; await sleep(LOOK_MS)) {
      for (const [runId, looks] of [...this.hints]) {
        if (looks > 1) this.hints.set(runId, looks - 1);
        else this.hints.delete(runId);
        await look(` AND RunId = ${quoted(runId)}`, true).catch(warn);
      }
      if (Date.now() < sweepAt) continue;
      await look('', true).catch(warn);
      sweepAt = Date.now() + SWEEP_MS;
    }
  }
}

function warn(error: unknown): void {
  log.warn({ err: error }, 'Could not look for runs to recover');
}
