import Anthropic from '@anthropic-ai/sdk';
import { heartbeat } from '@temporalio/activity';
import { z } from 'zod';
import { MODEL } from '../../job';
import { shell, TOOLS } from '../tools';

const anthropic = new Anthropic({ maxRetries: 0 });

const tools = Object.entries(TOOLS).map(([name, { description, schema }]) => ({
  name,
  description,
  input_schema: z.toJSONSchema(schema) as Anthropic.Tool.InputSchema,
}));

async function withHeartbeats<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(heartbeat, 1000);
  return work.finally(() => clearInterval(timer));
}

export function runCommand(command: string, cwd: string): Promise<string> {
  return withHeartbeats(shell(command, cwd));
}

export function callTool({ name, input }: Anthropic.ToolUseBlock, cwd: string): Promise<string> {
  const tool = TOOLS[name];
  if (!tool) throw new Error(`no tool is called ${name}`);
  return withHeartbeats(tool.run(tool.schema.parse(input), cwd));
}

export async function takeTurn(messages: Anthropic.MessageParam[]): Promise<Anthropic.ContentBlock[]> {
  const stream = anthropic.messages.stream({ model: MODEL, max_tokens: 8000, tools, messages });
  return (await withHeartbeats(stream.finalMessage())).content;
}
