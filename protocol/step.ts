import type { AgentLimits, BuiltInAgent, Checkout, Effort, Value } from '../dsl/compiled-flow';
import type { RunSetting } from './schemas';
import type { PersonMessage } from './steering';
import type { Need, Usage } from './usage';

/** What every activity of a step is told. */
export interface StepContext extends Pick<RunSetting, 'project' | 'cwd' | 'environment' | 'secrets'> {
  /** The run's id. */
  run: string;
  /** The name of the run's flow. Format 1 had none. */
  flow?: string;
  /** The id of the step's execution. Format 1 had none. */
  step?: string;
  /** The step's folder of logs: `<Temporal run id>/<key>`. */
  spool: string;
  /** The spool whose name the run's scratch folder has, if that is an earlier one's, from before a resume. */
  scratch?: string;
  /** Set in a `worktree` block. `cwd` is then inside it. */
  checkout?: Checkout;
}

/** The spool of the run that a step's spool lies in. */
export function runSpoolOf(spool: string): string {
  return spool.split('/', 1).join();
}

/** One activity of a step. Its number names its part of the spool, in every attempt. */
export interface PartContext extends StepContext {
  part: number;
}

/** Who an agent is. It does not change within a conversation. */
export interface AgentSpec {
  /** `anthropic`, an agent program, or a registered endpoint. */
  runner: string;
  /** The file in `library/agents/` that its prompt starts from. `judge` decides conditions. */
  base: BuiltInAgent | 'judge';
  instructions: string;
  readOnly: boolean;
  model?: string;
  effort?: Effort;
  /** The only tools that it may use. */
  tools?: string[];
  /** Those that it may not use, whatever `tools` says. */
  disallowedTools?: string[];
  limits?: AgentLimits;
  /** Those that it is given in full from the start. */
  skills?: string[];
  /** The first line of its prompt, if the flow's own text starts with `/name`. It may name a skill. */
  slashCommand?: string;
  /** Secret variables that its tools may see. */
  env: string[];
  /** A strict JSON schema for its final reply. */
  schema?: Record<string, Value>;
}

/** What an agent is told next: text, or the result of each tool call of its last turn in order, or both. */
export type Message =
  /** `isFollowUp` marks the prompt of a step that continues the conversation of another. */
  { text: string; isFollowUp?: boolean } | { results: ToolResult[] };

/** A tool's output stays in the blob store. Only a person's answer travels through history. */
export type ToolResult = { blob: string } | { text: string };

export interface TurnRequest {
  context: PartContext;
  /** The agent. Histories hold it under this name. */
  persona: AgentSpec;
  /** From the turn before. Absent on the first. */
  conversation?: string;
  message: Message;
  /** It follows `message`. */
  told?: PersonMessage[];
  /** The turn answers a person who has attached to the agent. */
  isChat?: boolean;
  /** The turn is a person's: the program shows its own interface in this terminal. */
  terminal?: string;
  /** The step's prompt, if the conversation began in another execution. A program may have lost that. */
  task?: string;
  /** The step's usage before this turn. */
  spent: Usage;
  /** What the turn may spend of the run's budget. If that is too little, it makes no request and states its need. */
  remainingUsd: number;
  /** It has waited for the daily budget of the home that holds its run, so in a pool it is taken there. */
  hasWaited?: true;
  /** From the turn before. */
  progress?: Progress;
}

/** Whether an agent's tool calls still lead anywhere. It outlasts a compaction. Only a turn's activity reads it. */
export interface Progress {
  rounds: number;
  /** Rounds since the last wait, or the last new call that succeeded. */
  repeated: number;
  /** Those at their end that had no new result either. */
  fruitless: number;
  /** Those during the fruitless rounds, and just before them. */
  compactions: number;
  /** Spent on waits since the last new call that succeeded. */
  waitedMs: number;
  /** Hashes of the latest calls and their results. */
  seen: string;
  /** When the turn before ended. */
  at: number;
}

export interface ToolCall {
  /** One line for people, such as `read src/app.ts`. */
  summary: string;
  /** It changes nothing, so it may run beside its neighbours. */
  readOnly: boolean;
  /** Set for `ask_human`, which the workflow answers itself. */
  question?: { prompt: string; choices?: string[] };
  /** The hash of its output, if the turn's own activity has made the call. */
  blob?: string;
}

export type Turn = {
  /** Where the conversation stands now. Only its runner reads this. */
  conversation: string;
  usage: Usage;
  model: string;
  /** Of the next turn. Format 1 had none. */
  need?: Need;
  progress?: Progress;
} & (
  | { next: 'reply'; text: string }
  | { next: 'tools'; calls: ToolCall[] }
  /** The turn was paused, cut off, discarded or spent on compaction. The next one is sent `message`. */
  | {
      next: 'continue';
      message: Message;
      /** It ran out of money, which is no fault of the model's. */
      isShort?: boolean;
      /** Why it was discarded. */
      fault?: string;
    }
  | { next: 'fail'; error: string }
);

/** The type of an activity failure that no other step could do better with, such as a wrong key. */
export const FATAL_FAILURE = 'Fatal';
