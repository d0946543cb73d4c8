import type Anthropic from '@anthropic-ai/sdk';
import type { Tool } from '@modelcontextprotocol/client';
import type { AgentSpec } from '../../protocol/step';
import { oneLine } from '../../protocol/text';
import type { ActivityContext } from '../context';
import { Sandbox } from '../sandbox/sandbox';
import { disallowedNames } from '../tools/grants';
import type { NamedToolbox } from '../tools/tool';
import { entriesFor } from './entries';
import { allowsServer, allowsTool, isHashed, startOf, toolName, wholeName } from './names';
import { outputOf, textOf } from './results';
import { isReadOnly, Server } from './servers';

/** The tools that an agent gets from the servers of `.mcp.json`. */
export function mcpTools(
  activity: ActivityContext,
  agent: AgentSpec,
): Omit<NamedToolbox, 'briefing' | 'isLookup'> {
  // The log of a step's first turn, which is when its tools are chosen.
  const leaveOut = (error: unknown): [] => {
    activity.step.part(0).append('stderr', `Going on without some tools: ${(error as Error).message}\n`);
    return [];
  };
  const disallowed = disallowedNames(agent.disallowedTools);
  const servers = (): Server[] => {
    if (agent.tools?.length === 0) return [];
    try {
      return entriesFor(activity)
        .filter(({ name }) => allowsServer(agent.tools, name) && !allowsTool(disallowed, name, ''))
        .map((entry) => new Server(activity, entry));
    } catch (error) {
      return leaveOut(error);
    }
  };
  const owners = (name: string): Server[] =>
    servers().filter(({ entry }) => name.startsWith(startOf(entry.name)));
  const mayUse = ({ entry }: Server, tool: Tool): boolean =>
    (isReadOnly(tool) || !agent.readOnly) &&
    allowsTool(agent.tools, entry.name, tool.name) &&
    !allowsTool(disallowed, entry.name, tool.name);
  const named = (name: string, server: Server) => (tool: Tool) =>
    toolName(server.entry.name, tool.name) === name && mayUse(server, tool);
  const find = async (name: string): Promise<{ server: Server; tool: Tool }> => {
    let failure: unknown = new Error(`You have no tool named ${name}.`);
    // One server's name may be the start of another's.
    for (const server of owners(name).sort((a, b) => b.entry.name.length - a.entry.name.length)) {
      const tool = await server.findTool(named(name, server)).catch((error) => void (failure = error));
      if (tool) return { server, tool };
    }
    throw failure;
  };

  return {
    async definitions() {
      const lists = servers().map(async (server) => {
        const tools = await server.listTools().catch(leaveOut);
        return tools.filter((tool) => mayUse(server, tool)).map((tool) => definitionOf(server, tool));
      });
      const all = (await Promise.all(lists)).flat();
      return [...new Map(all.map((tool) => [tool.name, tool])).values()];
    },
    describe: ({ name, input }) => ({
      summary: oneLine(`${name} ${JSON.stringify(input)}`, 120),
      readOnly: owners(name).some((server) => server.knownTools.filter(named(name, server)).some(isReadOnly)),
    }),
    async wholeName(name) {
      if (!isHashed(name)) return name;
      const { server, tool } = await find(name);
      return wholeName(server.entry.name, tool.name);
    },
    async run({ name, input }, spool) {
      const { server, tool } = await find(name);
      const sandbox = await Sandbox.open(activity, agent.readOnly);
      const result = await server.call(tool, input as Record<string, unknown>, spool);
      spool.append(result.isError ? 'stderr' : 'stdout', `${textOf(result)}\n`);
      return outputOf(result, { activity, agent, spool, sandbox });
    },
  };
}

function definitionOf({ entry }: Server, { name, title, description, inputSchema }: Tool): Anthropic.Tool {
  // Model services refuse these at the top of a schema, so the model reads them in the description.
  const { oneOf, anyOf, allOf, not, ...schema } = inputSchema;
  const rules = JSON.stringify({ oneOf, anyOf, allOf, not });
  return {
    name: toolName(entry.name, name),
    description: `${description ?? title ?? name}${rules === '{}' ? '' : `\nIts input must also fit: ${rules}`}`,
    input_schema: { properties: {}, ...schema },
  };
}
