import { join } from 'node:path';
import { z } from 'zod';
import type { AgentSpec } from '../../protocol/step';
import { DIST } from '../../storage/package';
import type { Spool } from '../../storage/spool';
import type { ActivityContext } from '../context';
import { textOf } from '../limits/calls';
import { builtInTools, definitionOf } from '../tools/built-in';
import { lookupsFor } from '../tools/lookups';
import type { ToolHook } from '../tools/tool';
import type { LookupServer } from './program';
import { relayPathOf } from './relay';

// A program gets the features' lookups from an MCP server that it starts in its own sandbox. That server only passes
// each call to the worker, which has the index and knows what the agent may see.

const MAIN = join(DIST, 'activities', 'programs', 'lookup-server-main.js');

interface Launch {
  agent: AgentSpec;
  hooks: ToolHook[];
  job: Spool;
}

const requestSchema = z.object({ lookup: z.string(), input: z.unknown() });

/** Nothing if the agent has no lookup. */
export function lookupServerFor(
  { agent, hooks, job }: Launch,
  save: (name: string, content: string) => string,
): LookupServer | undefined {
  const tools = lookupsFor(agent, hooks).flatMap((tool) => definitionOf(tool));
  if (tools.length === 0) return undefined;
  const args = [MAIN, relayPathOf(job), save('lookups.json', JSON.stringify(tools))];
  return { name: 'tenuto-code', command: process.execPath, args };
}

/** Nothing if the request is not that server's. */
export async function answerLookup(
  activity: ActivityContext,
  { agent, hooks, job }: Launch,
  request: unknown,
): Promise<string | undefined> {
  const { data } = requestSchema.safeParse(request);
  if (!data) return undefined;
  // The program's commands can send requests too.
  if (!lookupsFor(agent, hooks).some(({ name }) => name === data.lookup))
    throw new Error(`You have no tool named ${data.lookup}.`);
  const call = { type: 'tool_use', id: '', name: data.lookup, input: data.input } as const;
  const output = await builtInTools(activity, agent, hooks).run(call, job.part('lookup'));
  if (output.is_error) throw new Error(textOf(output));
  return activity.mask(textOf(output));
}
