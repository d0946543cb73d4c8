import type { Shape } from '../dsl/compiled-flow';
import type { Result } from '../interpreter';
import type { PersonMessage } from '../protocol/steering';
import type { AgentSpec, Message, Progress, StepContext, ToolCall } from '../protocol/step';
import type { Need, Usage } from '../protocol/usage';

// What a run and its agents say to each other.

/** Histories hold it under this name. */
export const AGENT_EVENT_SIGNAL = 'tenuto:news';

export interface AgentInput {
  name: string;
  context: StepContext;
  persona: AgentSpec;
  expectation: Expectation;
  /** As in `TurnRequest`. */
  task?: string;
  state: AgentState;
}

/** What the flow needs of an agent's final reply. */
export interface Expectation {
  output?: Shape;
  verdict?: boolean;
  mayBeEmpty?: boolean;
}

/** What people want of an agent. */
export interface Orders {
  isPaused?: boolean;
  /** The terminal that is attached to it. */
  terminal?: string;
  /** Messages that are in no turn yet. It is never empty. */
  inbox?: PersonMessage[];
}

/** All that an agent must remember between two turns. */
export interface AgentState extends Orders {
  message: Message;
  /** Those of its last turn, until all have a result. */
  calls?: ToolCall[];
  conversation?: string;
  model?: string;
  usage: Usage;
  grant: BudgetGrant;
  need?: Need;
  /** What the turn that is under way may spend. It keeps that in the next Temporal run too. */
  reservedUsd?: number;
  /** The number of the next turn's, or the first call's, part of the spool. */
  parts: number;
  repairs: number;
  /** Turns in a row that were cut off or discarded. */
  stumbles: number;
  /** Turns that called tools. They are counted only for an agent with `maxTurns`. */
  toolTurns?: number;
  progress?: Progress;
  /** The messages in the turn that is under way. */
  told?: PersonMessage[];
  /** The number of the last message that was put in a turn. */
  heard?: number;
  /** Set once a person has talked to it through a terminal, and until it is told that they have left. */
  chat?: 'answering' | 'answered';
  /** The terminal in which the turn under way shows the program's own interface, and the last in which one did. */
  turnTerminal?: string;
  servedTerminal?: string;
}

export interface AgentResult extends Result {
  state: AgentState;
  /** It ended before it replied, so `state.message` is still to be sent. */
  interrupted?: boolean;
  /** It has not ended: its run is continuing as new, and will start it again from `state`. */
  paused?: boolean;
}

/** A slice of the run's budget. Signals can overtake each other, so the highest serial counts. */
export interface BudgetGrant {
  serial: number;
  /** No request may take the agent's whole cost past this. Zero takes a slice back. */
  limitUsd: number;
  /** At this cost it asks for a new slice. */
  renewAtUsd: number;
  /** Others are waiting, so it gives the rest back after one turn. */
  once?: boolean;
  /** A person chose to stop. */
  refusal?: Pick<Result, 'error' | 'fatal'>;
}

export type AgentEvent =
  /** It holds no more of the slice with this serial. */
  | { type: 'spent'; usage: Usage; serial: number; wantsMore: boolean; need?: Need }
  | { type: 'question'; part: number; question: NonNullable<ToolCall['question']> }
  | { type: 'cancelled'; state: AgentState };
