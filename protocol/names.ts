import type { Run, RunSummary } from './run';

export const ANSWER_SIGNAL = 'answer';
export const STATUS_QUERY = 'status';

// The rest are Tenuto's own.
export const AGENT_WORKFLOW = 'tenuto:agent';
export const CHANGES_QUERY = 'tenuto:changes';
export const FLOW_QUERY = 'tenuto:plan';
export const QUESTION_QUERY = 'tenuto:question';
export const RECEIPT_QUERY = 'tenuto:receipt';

export const MEMO_KEY = 'tenuto';
/** In the memo of a run that has ended: the hash of its record. */
export const RECORD_KEY = 'tenuto:record';
/** In a run's memo: its `earlierSpools`. */
export const SPOOLS_KEY = 'tenuto:spools';
/** In a run's memo: what tells the call that started it from any other. */
export const START_KEY = 'tenuto:start';
/** In a run's memo: its `Presentation`. */
export const PRESENTATION_KEY = 'tenuto:presentation';
/** A run of today's format has this patch marker in its history, and this key in its memo. */
export const FORMAT_MARKER = 'tenuto:format-2';

/** The type of a workflow task's failure that is made on purpose, and mends itself. */
export const SPLIT_TASK_FAILURE = 'SplitTask';

export const TASK_QUEUE_PREFIX = 'tenuto-';

/** How long a run stands still when its worker dies in the middle of a workflow task. */
export const WORKFLOW_TASK_TIMEOUT_MS = 9000;

/** A worker that takes over a run must replay its whole journal within one task. The server allows two minutes. */
export function taskTimeoutFor({ entries, earlier }: { entries: unknown[]; earlier: unknown[] }): number {
  return Math.min(120_000, WORKFLOW_TASK_TIMEOUT_MS + 2 * (entries.length + earlier.length));
}

/** A run starts with only its project in the memo, and its first workflow task adds the rest. */
export type Memo = Pick<RunSummary, 'project'> & Partial<RunSummary>;

export function earlierSpoolsIn(memo: Record<string, unknown> | undefined): string[] {
  return (memo?.[SPOOLS_KEY] as string[] | undefined) ?? [];
}

/** How far a watcher has got. */
export interface Seen {
  revision: number;
  variablesVersion?: number;
}

/** The run in full, but with only what has changed since a watcher last asked. */
export interface Changes extends Seen {
  run: Run;
  /** The spool that its scratch folder is named after. */
  scratch: string;
  /** Sealed, so that the client can hide them in logs. */
  secrets: string[];
}

export type Receipt = { taken: true; question: string } | { taken: false; reason: string };
