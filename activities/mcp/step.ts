import type { Tool } from '@modelcontextprotocol/client';
import type { Value } from '../../dsl/compiled-flow';
import type { Result } from '../../interpreter';
import type { McpInput } from '../../interpreter/steps/mcp';
import { findMcpEntry } from '../../project/mcp';
import type { PartContext } from '../../protocol/step';
import { isDiskFull } from '../../storage/disk-space';
import type { Spool } from '../../storage/spool';
import { ActivityContext, detachSignal, type WorkerContext } from '../context';
import { entriesFor } from './entries';
import { textOf } from './results';
import { Server } from './servers';

/** An `mcp:` step. A call that fails is a result, not a failed activity, so Temporal never repeats it. */
export function callMcp(worker: WorkerContext, input: McpInput & { context: PartContext }): Promise<Result> {
  const activity = new ActivityContext(worker, input.context);
  const spool = activity.partOf(input.context);
  const signal = detachSignal();
  return spool.once(async () => {
    const result = await call(activity, input, spool).catch((error: unknown): Result => {
      signal.throwIfAborted();
      if (isDiskFull(error)) throw error;
      return { passed: false, output: '', error: (error as Error).message };
    });
    if (result.error) spool.append('stderr', `${result.error}\n`);
    return activity.mask(result);
  }, signal);
}

async function call(activity: ActivityContext, input: McpInput, spool: Spool): Promise<Result> {
  const server = new Server(activity, findMcpEntry(input.server, entriesFor(activity)));
  const tool = await server.findTool(({ name }) => name === input.tool);
  if (!tool) {
    const known = server.knownTools.map(({ name }) => name).join(', ') || 'none';
    throw new Error(`the MCP server \`${input.server}\` has no tool \`${input.tool}\`. It has: ${known}`);
  }
  const given = Object.entries(activity.unseal(input.arguments));
  const values = Object.fromEntries(given.map(([name, value]) => [name, fitted(value, tool, name)]));
  const result = await server.call(tool, values, spool);
  const text = textOf(result);
  if (result.isError) return { passed: false, output: '', error: text || `${tool.name} reported an error` };
  spool.append('stdout', `${text}\n`);
  return { passed: true, output: (result.structuredContent as Value | undefined) ?? text };
}

/** Parameters and the output of commands are always text, so the tool's schema decides what was meant. */
function fitted(value: Value, { inputSchema }: Tool, name: string): unknown {
  const { type } = (inputSchema.properties?.[name] ?? {}) as { type?: string | string[] };
  if (typeof value !== 'string') return type === 'string' && value !== null ? JSON.stringify(value) : value;
  if (type === undefined || type.includes('string')) return value;
  try {
    return JSON.parse(value);
  } catch {
    // The server says best what is wrong with it.
    return value;
  }
}
