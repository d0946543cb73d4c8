import type {
  ActivityStep,
  Agent,
  AgentStep,
  Arm,
  Checkout,
  CommandStep,
  Node,
  Race,
  Shape,
  Step,
  Value,
  Worktree,
} from '../dsl/compiled-flow';
import type { ReadRequest, ReadResult } from './reads';

/** Everything that the interpreter asks of the world. A run supplies real effects, and a flow test mocks. */
export interface Effects {
  agent(request: AgentRequest): Promise<Result>;
  command(request: CommandRequest): Promise<Result>;
  activity(request: ActivityRequest): Promise<Result>;
  ask(request: QuestionRequest): Promise<Answer>;
  decide(request: DecisionRequest): Promise<Decision>;
  /** Whether agents with this runner can run. With none named, the settings choose one. */
  available(runner: string | undefined): Promise<boolean>;
  notify(execution: Execution, message: string): Promise<void>;
  sleep(execution: Execution, ms: number): Promise<void>;
  /** Takes the next event of that name. It fails if the time runs out first. */
  waitForEvent(request: EventRequest): Promise<Result>;
  /** Does what a block has deferred. No cancellation from outside reaches `work`. */
  cleanUp(request: CleanUpRequest, work: () => Promise<void>): Promise<void>;
  /** If it passes, its output is a `Checkout`. */
  openWorktree(request: WorktreeRequest): Promise<Result>;
  /** Commits the worktree that the execution is in. With `diffChars`, its output is a `Work`. */
  commitWorktree(request: CommitRequest): Promise<Result>;
  /** Merges the worktree that the execution is in, and removes it. It fails if one of the `rivals` has been merged. */
  mergeWorktree(execution: Execution, rivals?: string[]): Promise<Result>;
  /** Waits to enter a `serial` block. One that entered before a replay does not wait again. */
  enterSerial(execution: Execution, wait: () => Promise<void>): Promise<void>;
  /** Works something out about a large value. */
  read(request: ReadRequest): Promise<ReadResult>;
  /** The indexes of the items that have had an effect, also before a replay. */
  itemsBegun?(each: Execution): Set<number | undefined>;
  /** For a race that has been won before. */
  headStart?(race: Execution<Race>): HeadStart | undefined;
  /** Starts `work` so that its effects in flight can be cancelled, which makes them throw. */
  cancellable<T>(work: () => Promise<T>): Cancellable<T>;
  /** For what people are shown. */
  hidingSecrets?<T>(data: T): T;
  observe(event: FlowEvent): void;
}

/** One time that a node runs. */
export interface Execution<N extends Node = Node> {
  /** Its place in the compiled flow, its item and its pass: `4`, `4~2` for a second pass, `7.0/9` in item 0 of block 7. */
  id: string;
  node: N;
  /** Which of its node's executions it is, by item, pass and worktree. An edit to the flow leaves this alone. */
  slot: string;
  /** Sorts executions as the flow reads, with branches and items in source order. */
  order: number[];
  /** Set inside a `worktree` block. */
  checkout?: Checkout;
  /** Set inside an `each` block: the name of its item. */
  item?: string;
}

export interface Result {
  passed: boolean;
  output: Value;
  error?: string;
  /** No arm, loop or retry can help, as with a wrong key, so the run fails at once. */
  fatal?: boolean;
  /** Where an agent's conversation stands after the step. */
  conversation?: ConversationHead;
}

export interface ConversationHead {
  /** Only its runner reads this. */
  at: string;
  /** Stands for the agent and the folder that it cannot do without. */
  binding: string;
}

/** What a step with `continue=` goes on from. */
export interface Continuation {
  head?: ConversationHead;
  /** The earlier prompts and replies, in case the conversation itself cannot be taken up. */
  recap: string;
}

export interface AgentRequest {
  execution: Execution;
  step: AgentStep;
  agent: Agent;
  instructions: string;
  /** With its context and any feedback. */
  prompt: string;
  /** The prompt without the marks of who said what. Journals hold its hash, and format 1 sent it. */
  identity: string;
  /** As in `AgentSpec`. */
  slashCommand?: string;
  /** The failed execution that this one retries, whose conversation it can continue. */
  retryOf?: string;
  continues?: Continuation;
}

export interface CommandRequest {
  execution: Execution<CommandStep>;
  /** For people to read. What runs is the step's script, with `values`. */
  command: string;
  values: string[];
  stdin?: string;
  cwd?: string;
}

/** What an `ActivityStep` means: which activity does its work, and with what. */
export interface ActivityCall<Name extends string = string, Input extends object = object> {
  activity: Name;
  /** The activity is given this, and the step's `context`. */
  input: Input;
  /** It may change files. If it does in a resumed run, the steps after it run again. */
  mayWrite: boolean;
  /** It deals with what is in its worktree, so it is done again if any work there was. */
  isAboutWorktree?: boolean;
  /** What makes it the same work in a resumed run, if that is not its `input`. */
  identity?: unknown;
  /** For an activity that takes a `PartContext`. */
  part?: number;
  /** What it is told besides its arguments, for a flow test to check. */
  note?: string;
}

export interface ActivityRequest extends ActivityCall {
  execution: Execution<ActivityStep>;
  arguments: Record<string, Value>;
}

export interface EventRequest {
  execution: Execution<Step>;
  event: string;
  timeoutMs?: number;
}

export interface CleanUpRequest {
  /** That of the block. */
  execution: Execution;
  /** The block did not get to an end of its own: it was cancelled, or met a fatal failure. */
  isCutShort: boolean;
}

export interface WorktreeRequest {
  execution: Execution;
  branch?: string;
  from?: string;
  setup?: string;
}

export interface CommitRequest {
  execution: Execution;
  /** For a branch of a `best` block: how much of its diff is wanted. */
  diffChars?: number;
}

/** What a branch of a `best` block has done. */
export interface Work {
  commit: string;
  /** Its size, in one line. */
  summary: string;
  /** As Markdown, in a fence that its own text cannot close. */
  diff: string;
}

export interface QuestionRequest {
  execution: Execution<Step>;
  kind: 'approval' | 'text';
  prompt: string;
  /** The output of the step before. */
  context: string;
  markdown?: ('prompt' | 'context')[];
  /** The executions whose work an approval is about. */
  about?: string[];
  canRetry: boolean;
  timeoutMs?: number;
  default?: string;
  choices?: string[];
  fields?: Record<string, Shape>;
  secret?: boolean;
}

export type Answer =
  /** `value` is an approval's note, or the text or form that was asked for. */
  | { decision: 'approve'; value: Value }
  | { decision: 'reject' | 'retry'; note: string }
  | { decision: 'timeout' };

export interface DecisionRequest {
  execution: Execution;
  /** `key` is how a flow test names the question. */
  questions: { key: string; question: string }[];
  /** At most one may hold. */
  exclusive: boolean;
  evidence: string;
  /** As for a question, when it stands in for one. */
  about?: string[];
}

/** One answer for each question, in order. */
export type Decision = { holds: boolean[]; reason: string } | { error: string };

/** The other branches start only if this one turns out to have real work to do. */
export interface HeadStart {
  branch: number;
  over: Promise<void>;
  /** How far the losers got, which numbers their next passes. */
  passes?: [node: string, count: number][];
  /** The losers have yet to finish cleaning up. */
  isEnding?: boolean;
}

export interface Cancellable<T> {
  result: Promise<T>;
  cancel(): void;
}

export type StepStatus = 'passed' | 'failed' | 'rejected' | 'cancelled';

export type FlowEvent =
  /** `text` gives what the step says, with the values of its variables. It holds only until the step goes on. */
  | { type: 'step-started'; execution: Execution<Step>; text: () => string | undefined }
  | { type: 'step-ended'; execution: Execution<Step>; status: StepStatus; output: Value; error?: string }
  | { type: 'arm-taken'; arm: Arm }
  | { type: 'branch-picked'; execution: Execution; branch: Worktree; message: string }
  /** `after` are the items that it has waited for. */
  | { type: 'item-started'; execution: Execution; index: number; after: number[] }
  | {
      type: 'race-over';
      execution: Execution;
      winner: number | undefined;
      passes: [node: string, count: number][];
      /** As in `HeadStart`. */
      isEnding?: boolean;
    };
