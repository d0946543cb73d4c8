import type { Run, RunSummary } from './run';

export const ANSWER_SIGNAL = 'answer';
export const STATUS_QUERY = 'status';

// The rest are Tenuto's own. No flow's name has a colon.
export const AGENT_WORKFLOW = 'tenuto:agent';
export const CHANGES_QUERY = 'tenuto:changes';
export const PLAN_QUERY = 'tenuto:plan';
export const RECEIPT_QUERY = 'tenuto:receipt';

export const MEMO_KEY = 'tenuto';
export const TASK_QUEUE_PREFIX = 'tenuto-';

/** How long a run stands still when its worker dies in the middle of a workflow task. */
export const WORKFLOW_TASK_TIMEOUT_MS = 6000;

/** A worker that takes over a run must replay its whole journal within one task. The server allows two minutes. */
export function taskTimeoutFor({ entries, earlier }: { entries: unknown[]; earlier: unknown[] }): number {
  return Math.min(120_000, WORKFLOW_TASK_TIMEOUT_MS + 2 * (entries.length + earlier.length));
}

/** A run starts with only its project in the memo, and its first workflow task adds the rest. */
export type Memo = Pick<RunSummary, 'project'> & Partial<RunSummary>;

/** The run in full, but with only the steps that changed after the revision that was asked about. */
export interface Changes {
  revision: number;
  run: Run;
  /** Sealed, so that the client can hide them in logs. */
  secrets: string[];
}

export type Receipt = { taken: true; question: string } | { taken: false; reason: string };
