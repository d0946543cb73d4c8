import type { Shape, Value } from '../dsl/compiled-flow';
import type { DailyBudgetWait } from './daily-budget';
import type { Failure } from './failure';
import type { Usage } from './usage';

export const RUN_STATUSES = ['running', 'waiting', 'completed', 'failed', 'rejected', 'cancelled'] as const;

export type RunStatus = (typeof RUN_STATUSES)[number];

/** What the run's memo holds, so it can be listed with no worker. Long texts are cut short. */
export interface RunSummary {
  id: string;
  flow: string;
  project: string;
  status: RunStatus;
  startedAt: string;
  endedAt: string | null;
  /** Of a resumed run that has ended: how long the steps that it kept had taken. */
  keptMs?: number;
  /** The last step's output. */
  output: Value;
  questions: Question[];
  usage: Usage;
  error: Failure | null;
  /** Set while it is paused. Its `status` stays as it is. */
  paused?: { at: string; by?: string };
  /** Set while steps wait for events: the names of those. */
  awaiting?: string[];
  /** It has been cancelled, and ends once its `defer` blocks have run. */
  isCancelling?: boolean;
  /** Set while any of its agents does. Its `status` is then `waiting`, though another run may hold the question. */
  waitsForDailyBudget?: DailyBudgetWait;
}

export interface Run extends RunSummary {
  vars: Record<string, Value>;
  /** In the order they started. */
  steps: StepRecord[];
  decisions: DecisionRecord[];
  /** The conditions that a model is deciding just now. */
  deciding: Pick<StepRecord, 'id' | 'spool' | 'action' | 'retryAt'>[];
  budgetUsd: number;
  /** In a pool, the worker that has its files. */
  worker?: string;
  /** Why it stands still when no step is at fault. */
  heldUp?: string;
}

/** One execution of a step. */
export interface StepRecord {
  id: string;
  name: string;
  status: 'running' | 'waiting' | 'passed' | 'failed' | 'rejected' | 'cancelled';
  startedAt: string;
  ms: number;
  costUsd: number;
  /** The id of its node in the compiled flow. */
  node: string;
  /** The name of its folder of logs. */
  spool: string;
  capture?: string;
  /** The name of the item of an `each` that it ran for. */
  item?: string;
  /** The start of its prompt or command, with the values of its variables. Absent if it has none. */
  text?: string;
  isAgent?: boolean;
  /** What runs its agent, once that has begun. */
  runner?: string;
  /** It waits to start, because the run is paused. */
  isHeldBack?: boolean;
  /** The name of the event that it waits for. */
  awaiting?: string;
  waitsForDailyBudget?: boolean;
  /** Who has taken this agent over. */
  attachedBy?: string;
  /** That of the worktree which it ran in. */
  branch?: string;
  usage?: Usage;
  /** The model that answered last. */
  model?: string;
  error?: string;
  /** `resume` took its result over from before. */
  kept?: boolean;
  /** What a `@notify` said, or how a question was settled. */
  message?: string;
  /** The start of an answer or a value. What an agent or a command put out is in its spool instead. */
  output?: string;
  /** What it is doing now, or why it waits. The client adds this; it is never in history. */
  action?: string;
  /** When a step that is held up will try again. */
  retryAt?: string;
}

export interface Question {
  /** Never used again in the run. */
  id: string;
  name: string;
  /** The name of the item of an `each` that it is about. */
  item?: string;
  kind: 'approval' | 'text';
  prompt: string;
  deadline: string | null;
  askedAt: string;
  /** The output of the step before. */
  context: string;
  /** Which of its texts are Markdown. The others are to be shown as they are. */
  markdown?: ('prompt' | 'context')[];
  canRetry: boolean;
  default?: string;
  choices?: string[];
  fields?: Record<string, Shape>;
  secret?: boolean;
}

/** What a model answered for a choice, a route or an `auto-approve`. */
export interface DecisionRecord {
  id: string;
  answers: Record<string, boolean>;
  reason: string;
  costUsd: number;
}

export function isOpen(status: RunStatus): boolean {
  return status === 'running' || status === 'waiting';
}

export function isActive({ status }: Pick<StepRecord, 'status'>): boolean {
  return status === 'running' || status === 'waiting';
}

export function hasFailed({ status }: Pick<StepRecord, 'status'>): boolean {
  return status === 'failed' || status === 'rejected';
}
