import type { Trigger } from './triggers/trigger';

/**
 * The compiled flow: what a flow means, as JSON. It is a run's input and stays in its history, so a field that
 * has been released keeps its meaning for good.
 */
export interface CompiledFlow extends Flow {
  version: 1;
  description?: string;
  budgetUsd?: number;
  schedule?: Schedule;
  trigger?: Trigger;
  /** Every agent that a step uses, called flows included, by `AgentStep.agent`. */
  agents: Record<string, Agent>;
}

export interface Flow {
  name: string;
  /** The file that positions refer to, as messages name it. */
  file: string;
  params: Param[];
  /** It has `@on`, so the variable `event` is set at its start. */
  hasEvent?: true;
  body: Sequence;
}

export interface Param {
  name: string;
  description?: string;
  /** Absent when the parameter is required. */
  default?: string;
  secret?: boolean;
}

export interface Schedule {
  when: { cron: string } | { everyMs: number };
  timeZone?: string;
  overlap: 'skip' | 'buffer' | 'cancel' | 'allow';
  catchupMs?: number;
  jitterMs?: number;
}

/** Counted from 1, in the file itself. */
export interface Position {
  line: number;
  column: number;
}

// Values

export type Value = null | boolean | number | string | Value[] | { [field: string]: Value };

/** `{posts[0].title}` is the variable `posts` with the path `[0, 'title']`. */
export interface VariableReference {
  variable: string;
  path: (string | number)[];
}

export interface ParamReference {
  param: string;
  /** The default written at this use, as in `{{LIMIT:10}}`, where it differs from the parameter's own. */
  default?: string;
}

export type Reference = VariableReference | ParamReference;

/** A string of the flow. Constants are already put in, and braces that name nothing are plain text. */
export type Template = (string | Reference)[];

/** Data written in the flow, whose strings may hold references. */
export type Argument =
  | { literal: null | boolean | number }
  | { text: Template }
  | { list: Argument[] }
  | { fields: Record<string, Argument> };

export type Shape =
  | { type: 'any' | 'string' | 'number' | 'boolean' }
  | { type: 'enum'; values: string[] }
  | { type: 'list'; items: Shape }
  /** An inferred object is `open`: the flow needs these fields, and the agent may add others. */
  | { type: 'object'; fields: Record<string, Shape>; open?: boolean };

// Agents

export type BuiltInAgent =
  | 'general-purpose'
  | 'Explore'
  | 'Plan'
  | 'code-reviewer'
  | 'implementation-architect'
  | 'expert-code-implementer';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;

export type Effort = (typeof EFFORTS)[number];

export interface Agent {
  name: string;
  /** Where it is defined. A `role` is a name that nobody defined. */
  origin: 'built-in' | 'program' | 'endpoint' | 'file' | 'temporary' | 'role';
  /** The built-in agent whose prompt it starts from. */
  base: BuiltInAgent;
  /** The agent program or registered endpoint that must run it. Otherwise the settings choose. */
  runner?: string;
  /** Added to the prompt of its base. */
  instructions: Template;
  readOnly: boolean;
  model?: string;
  tools?: string[];
  /** From an agent file. A step's `tools` does not bring them back. */
  disallowedTools?: string[];
  /** From an agent file. It is given these in full from the start. */
  skills?: string[];
  limits?: AgentLimits;
}

/** What an agent file asks for, beyond its lists of tools. */
export interface AgentLimits {
  file: string;
  hooks?: Hook[];
  maxTurns?: number;
  /** It may do only what Claude Code's `permissions.allow` lists. */
  dontAsk?: boolean;
  /** It may change files only in a worktree. */
  isolation?: boolean;
}

/** One of Claude Code's hooks. Its handler keeps the fields that only Claude Code knows. */
export interface Hook {
  event: string;
  matcher: string;
  file: string;
  /** The folder whose settings have it, if any. It is the hook's `$CLAUDE_PROJECT_DIR`. */
  folder?: string;
  handler: {
    type: string;
    command?: string;
    args?: string[];
    if?: string;
    timeout?: number;
    async?: boolean;
    asyncRewake?: boolean;
    shell?: string;
  };
}

// Steps

interface NodeBase {
  /** Unique in the compiled flow: nodes are numbered in source order, with actions and called flows expanded. */
  id: string;
  at: Position;
  capture?: string;
}

interface StepBase extends NodeBase {
  /** As it was written: `Explore`, `$scan`, `Bash`, `npm:test`, `@review`. */
  name: string;
}

export interface AgentStep extends StepBase {
  kind: 'agent';
  agent: string;
  /** The step's name, when it has no prompt. */
  prompt: Template;
  /**
   * When it is given the output before it: `always` if its prompt names no variable, else only
   * `after-jump`. `never` is `context=none`.
   */
  context: 'always' | 'after-jump' | 'never';
  /** The step's option, else the agent's model, else its flow's, where the runner knows Claude's models. */
  model?: string;
  effort?: Effort;
  /** Gives a runner's name, or `{agent, model, effort}`, in place of those that the step has. */
  using?: Argument;
  /** The capture whose conversation it goes on with. */
  continues?: string;
  timeoutMs?: number;
  /** How many more times it runs after a failure. */
  retries?: number;
  budgetUsd?: number;
  tools?: string[];
  env?: string[];
  output?: Shape;
  /** A condition asks for its status, so it must state one. */
  verdict?: boolean;
  /** A condition tests its output for emptiness. */
  mayBeEmpty?: boolean;
}

export interface CommandStep extends StepBase {
  kind: 'command';
  /** The command as a person would read it. It is shown, never run. */
  command: Template;
  /** What bash runs. It reads `values[n]` from the shell variable `__tenuto_n`, so no value is ever code. */
  script: string;
  values: Reference[];
  stdin?: Template;
  cwd?: Template;
  /** The variables of `.env` that it is given. Absent, it is given them all. */
  env?: string[];
  timeoutMs?: number;
  retries?: number;
  /** It runs within the bounds of an agent's commands. */
  sandbox?: true;
}

export interface McpStep extends StepBase {
  kind: 'mcp';
  server: string;
  tool: string;
  arguments: Record<string, Argument>;
}

/** `activity:charge(queue="billing", …)`: an activity of the user's own Temporal worker. */
export interface UserActivityStep extends StepBase {
  kind: 'activity';
  activity: string;
  /** `queue`, and either `args` or the fields of the one argument. */
  arguments: Record<string, Argument>;
  /** Temporal counts the attempts, so that it can honour a failure that says not to retry. */
  limits: { timeoutMs?: number; heartbeatMs?: number; retries?: number };
}

/** `tenuto:commit(…)`: something that the engine itself does. */
export interface OperationStep extends StepBase {
  kind: 'operation';
  operation: string;
  arguments: Record<string, Argument>;
}

/** Any other step that runs one activity. Its kind is its keyword, so a new one needs no type of its own here. */
export interface KeywordStep<Keyword extends `@${string}` = `@${string}`> extends StepBase {
  kind: Keyword;
  arguments: Record<string, Argument>;
}

/** A step that gives its arguments to one activity, whose result is its own. */
export type ActivityStep = McpStep | OperationStep | UserActivityStep | KeywordStep;

/** Fails with `error` unless a read-only agent finds that `check` holds. */
export interface GuardStep extends StepBase {
  kind: 'guard';
  /** The key of a read-only agent in `CompiledFlow.agents`. */
  agent: string;
  check: Template;
  error?: Template;
  model?: string;
  /** Set in a branch of a `best` block. */
  timeoutMs?: number;
}

export const FALLBACKS = ['skip', 'notify', 'abort', 'auto-approve'] as const;

export type Fallback = (typeof FALLBACKS)[number];

export interface CheckpointStep extends StepBase {
  kind: 'checkpoint';
  /** Empty when none was written. */
  prompt: Template;
  /** The output of the step before is not shown. */
  context?: 'none';
  timeoutMs?: number;
  fallback?: Fallback;
}

export interface AskStep extends StepBase {
  kind: 'ask';
  prompt: Template;
  context?: 'none';
  timeoutMs?: number;
  /** Applies when there is no `default`. */
  fallback?: Exclude<Fallback, 'auto-approve'>;
  default?: Template;
  choices?: Template[];
  fields?: Record<string, Shape>;
  secret?: boolean;
}

export interface WaitStep extends StepBase {
  kind: 'wait';
  /** An argument gives seconds. */
  ms: number | Argument;
}

export interface WaitForStep extends StepBase {
  kind: 'wait-for';
  event: string;
  timeoutMs?: number;
}

export interface NotifyStep extends StepBase {
  kind: 'notify';
  message: Template;
}

export interface FailStep extends StepBase {
  kind: 'fail';
  message: Template;
}

export interface StopStep extends StepBase {
  kind: 'stop';
}

/** Its output is the value that it is given, so a flow can shape a result with no model or shell. */
export interface ValueStep extends StepBase {
  kind: 'value';
  value: Argument;
}

export type Step =
  | AgentStep
  | CommandStep
  | ActivityStep
  | GuardStep
  | CheckpointStep
  | AskStep
  | WaitStep
  | WaitForStep
  | NotifyStep
  | ValueStep
  | FailStep
  | StopStep;

// Conditions

export type Operand = Reference | { literal: Value } | { text: Template };

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'contains';

export type Condition =
  /** `passed` and its kin, about the subject. */
  | { kind: 'status'; passed: boolean }
  /** `all success` and its kin, about the subject's branches or items. */
  | { kind: 'branches'; quantifier: 'all' | 'any'; passed: boolean }
  /** `x.passed`: that field if `x` has it, else the status of the step that captured `x`. */
  | { kind: 'status-of'; variable: string; field: 'passed' | 'success' | 'failed' | 'approved' | 'rejected' }
  | { kind: 'truthy'; operand: Operand }
  | { kind: 'compare'; left: Operand; operator: Comparison; right: Operand }
  | { kind: 'not'; condition: Condition }
  | { kind: 'and' | 'or'; conditions: Condition[] }
  /** `runner` as in `Agent`; `known` is false for a name that is no agent at all. */
  | { kind: 'available'; name: string; known: boolean; runner?: string }
  /** `key` is the text as written, or a defined condition's name. `mentions` are the values it names. */
  | { kind: 'model'; key: string; question: Template; mentions: Reference[] }
  | { kind: 'else' };

export interface Test {
  condition: Condition;
  /** As written, without the parentheses: `if passed`, `else`. */
  text: string;
  capture?: string;
}

export interface Arm {
  id: string;
  at: Position;
  /** All must hold. */
  tests: Test[];
  /** Absent when the arm only keeps a result. */
  body?: Sequence;
}

// Structure

export interface Sequence extends NodeBase {
  kind: 'sequence';
  items: Node[];
  /** A `defer` among its items, or in their arms, runs at its end. */
  cleansUp?: true;
}

export interface Parallel extends NodeBase {
  kind: 'parallel';
  branches: Node[];
}

/** An item of a sequence. Its subject is whatever ran just before it, also across an opening bracket. */
export interface Choice extends NodeBase {
  kind: 'choice';
  arms: Arm[];
}

/** The start of a loop, always an item of a sequence. Where it pauses, a checkpoint follows it. */
export interface Label extends NodeBase {
  kind: 'label';
  /** With its `@`. */
  name: string;
  maxPasses: number;
}

export interface Jump extends NodeBase {
  kind: 'jump';
  name: string;
  /** The id of a label in an enclosing sequence, with no `||` branch or block in between. */
  label: string;
}

export interface Each extends NodeBase {
  kind: 'each';
  over: Argument;
  as: string;
  limit: number | Argument;
  /** The field in which an item lists the `id`s of those that must end before it starts. */
  after?: string;
  /** The variable that holds the output of the item before. Items then run in order, up to the first failure, and the last one's is the result. */
  carry?: string;
  /** In its result, an item's list stands for what is in it, and empty text for nothing. */
  flat?: boolean;
  body: Sequence;
}

export interface Race extends NodeBase {
  kind: 'race';
  branches: Node[];
}

/** Each arm has one test: a `model` condition, or `else`. */
export interface Route extends NodeBase {
  kind: 'route';
  /** Absent for `route()`, which looks at the output before it. */
  about?: Argument;
  arms: Arm[];
}

export interface Worktree extends NodeBase {
  kind: 'worktree';
  branch?: Template;
  /** The branch that it starts from and is merged into. Otherwise, the one that is checked out. */
  from?: Template;
  /** A command that makes a new worktree ready for work. */
  setup?: Template;
  merge: boolean;
  body: Sequence;
}

/** Runs each branch in its worktree, and merges one of those that pass. */
export interface Best extends NodeBase {
  kind: 'best';
  branches: Worktree[];
  /** What people are shown for each branch: `branch 2 (codex)`. */
  labels: string[];
  /** For each branch, the keys of its agents. */
  agents?: string[][];
  /** One for each branch, with no body. A branch takes part only if its arm holds. */
  arms?: Arm[];
  /** Chooses among several that pass. An agent's prompt is the measure to go by. */
  pick: AgentStep | AskStep;
}

/** What a `worktree` block works in. */
export interface Checkout {
  branch: string;
  /** The working folder inside it. */
  cwd: string;
  /** The working folder that it was made from. */
  origin: string;
  /** The part of `.git` that all worktrees share. */
  repository: string;
  /** Absent if that was on no branch. */
  from?: string;
  /** The command that made it ready, which runs again if it has to be made again. */
  setup?: string;
}

/** Only one branch or item at a time is inside it. */
export interface Serial extends NodeBase {
  kind: 'serial';
  body: Sequence;
}

/** Leaves its body for the end of the nearest sequence around it that `cleansUp`. */
export interface Defer extends NodeBase {
  kind: 'defer';
  body: Sequence;
}

/** The called flow has its own variables and parameters. */
export interface Call extends NodeBase {
  kind: 'call';
  /** `@call:other-flow` */
  name: string;
  arguments: Record<string, Argument>;
  flow: Flow;
}

export type Node =
  | Step
  | Sequence
  | Parallel
  | Choice
  | Label
  | Jump
  | Each
  | Race
  | Best
  | Route
  | Worktree
  | Serial
  | Defer
  | Call;
