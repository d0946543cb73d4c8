import type Anthropic from '@anthropic-ai/sdk';
import type { z } from 'zod';
import type { AgentSpec, StepContext, ToolCall } from '../../protocol/step';
import type { Spool } from '../../storage/spool';
import type { ActivityContext } from '../context';
import type { ToolOutput } from '../models/conversation';
import type { Sandbox } from '../sandbox/sandbox';

export interface ToolContext {
  activity: ActivityContext;
  agent: AgentSpec;
  sandbox: Sandbox;
  /** This call's own part of the spool, the same in every attempt. */
  spool: Spool;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** It changes nothing, so its calls may run side by side. */
  readOnly: boolean;
  /** What a call is about, in a few words. */
  subject(input: Input): string;
  /** For a tool that chooses among a project's things: a line for each. With none, it is not offered. */
  choices?(activity: ActivityContext, agent: AgentSpec): Promise<string[]>;
  /** For a tool whose calls are questions for a person. The workflow asks them, in place of `run`. */
  question?(input: Input): ToolCall['question'];
  /** A call that fails is an output for the model, and so is anything thrown. */
  run(input: Input, context: ToolContext): ToolOutput | Promise<ToolOutput>;
}

/** The tools of one agent. */
export interface Toolbox {
  /** Where it works, for its system prompt. */
  briefing(): string;
  definitions(): Promise<Anthropic.ToolUnion[]>;
  describe(call: Anthropic.ToolUseBlockParam): ToolCall;
  run(call: Anthropic.ToolUseBlockParam, spool: Spool): Promise<ToolOutput>;
}

export interface NamedToolbox extends Toolbox {
  /** As rules and hooks have it. The model may know an MCP tool by a shorter name. */
  wholeName(name: string): Promise<string>;
  isLookup(name: string): boolean;
}

/** How a feature changes an agent's built-in tools. */
export interface ToolHook {
  /** Tools that only look at the project's files, and keep to the sandbox's policy. Agent programs get these too. */
  lookups?: Tool[];
  tools?(usual: Tool[], context: StepContext, agent: AgentSpec): Tool[];
  /** May add to what the model is told of any call. */
  afterCall?(output: ToolOutput, context: StepContext, agent: AgentSpec): Promise<ToolOutput>;
  /** An agent program lacks those `tools`, so its commands send requests. Nothing if it is not for this hook. */
  answer?(request: unknown, activity: ActivityContext, agent: AgentSpec): Promise<string | undefined>;
}
