import type { Answer } from '../interpreter';
import type { JournalState } from '../interpreter/journal/entry';
import type { Receipt } from '../protocol/names';
import type { Ledger } from '../protocol/resume-state';
import type { DecisionRecord, Question, Run, StepRecord } from '../protocol/run';
import type { PersonMessage, SteeringReceipt } from '../protocol/steering';
import type { Usage } from '../protocol/usage';
import type { AgentState } from './agent';

/**
 * All that a run has to go on from. `resume` sends the first two fields, and a run that continues as new sends
 * them all, in chunks.
 */
export interface Carried {
  ledger: Ledger;
  journal: JournalState;
  view?: CarriedView;
  /** The questions. Histories hold them under this name. */
  desk?: CarriedQuestions;
  agents?: CarriedAgents;
  steering?: CarriedSteering;
  budgetRefused?: boolean;
  /** It is in a queue, and has not yet been admitted. */
  queued?: boolean;
}

/** With the view's revision at its last change. Format 1 kept none. */
export type Revised<T> = T & { revision?: number };

export interface CarriedView {
  startedAt: string;
  revision: number;
  steps: Revised<StepRecord>[];
  decisions: Revised<DecisionRecord>[];
  /** The spools of decisions that were under way. */
  deciding: [id: string, spool: string][];
  paused?: Run['paused'];
  waitsForDailyBudget?: Run['waitsForDailyBudget'];
}

export interface CarriedQuestions {
  questions: CarriedQuestion[];
  receipts: [id: string, Receipt][];
}

export interface CarriedQuestion {
  /** What its asker will ask for again. */
  key: string;
  step: string;
  question: Question;
  /** A new budget must be above this. */
  above?: number;
  /** It was answered before its asker came back for it. */
  answer?: Answer;
}

export interface CarriedAgents {
  /** By execution. */
  memories: [id: string, Memory][];
  paused: [id: string, PausedAgent][];
}

/** Enough of an agent that failed or was cancelled to continue its conversation. */
export interface Memory extends Pick<AgentState, 'conversation'> {
  error?: string;
  /** What it was about to be told, if it never got to reply. */
  unsent?: AgentState['message'];
  /** What people told it that was in none of its turns. */
  unheard?: PersonMessage[];
}

export interface PausedAgent {
  state?: AgentState;
  /** What the run has counted of its usage, and its own budget. */
  charged: Usage;
  capUsd?: number;
  /** What people told it, by the part that asked. */
  answers: Record<number, string>;
}

export interface CarriedSteering {
  /** Of the messages so far. */
  count: number;
  countedAt: number;
  agents: [id: string, SteeredAgent][];
  /** By the id that the sender chose. */
  dispatches: [id: string, Dispatch][];
}

export interface SteeredAgent {
  /** Those that the run still answers for. */
  messages: PersonMessage[];
  /** The number of the last message that is known to have reached it. */
  took: number;
  heldMs: number;
  terminal?: string;
  isClosed?: boolean;
}

/** What came of a signal, or the message that is on its way to these steps. */
export type Dispatch = SteeringReceipt | { number: number; steps: string[] };

/** What is kept with a journal entry for `resume`. */
export interface EntryDetails {
  record?: StepRecord;
  decision?: DecisionRecord;
  memory?: Memory;
}
