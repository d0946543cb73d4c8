import type { AgentSpec } from '../../protocol/step';
import type { ActivityContext } from '../context';
import { limitedToolbox } from '../limits/toolbox';
import { mcpTools } from '../mcp/tools';
import { builtInTools } from './built-in';
import { lookupsFor } from './lookups';
import type { NamedToolbox, Toolbox, ToolHook } from './tool';

/** The built-in tools, and those of the project's MCP servers, within the agent's limits. */
export function openToolbox(activity: ActivityContext, agent: AgentSpec, hooks: ToolHook[]): Toolbox {
  return limitedToolbox(activity, agent, (limited) => allTools(activity, limited, hooks));
}

function allTools(activity: ActivityContext, agent: AgentSpec, hooks: ToolHook[]): NamedToolbox {
  const builtIn = builtInTools(activity, agent, hooks);
  const mcp = mcpTools(activity, agent);
  const ownerOf = (name: string): Omit<Toolbox, 'briefing'> => (name.startsWith('mcp__') ? mcp : builtIn);
  return {
    briefing: () => builtIn.briefing(),
    definitions: async () => (await Promise.all([builtIn.definitions(), mcp.definitions()])).flat(),
    wholeName: (name) => mcp.wholeName(name),
    isLookup: (name) => lookupsFor(agent, hooks).some((tool) => tool.name === name),
    describe: (call) => ownerOf(call.name).describe(call),
    run: (call, spool) => ownerOf(call.name).run(call, spool),
  };
}
