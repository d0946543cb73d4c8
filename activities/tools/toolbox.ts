import type { Persona } from '../../protocol/step';
import type { Workplace } from '../context';
import { mcpTools } from '../mcp/tools';
import { builtInTools } from './built-in';
import type { Toolbox } from './tool';

/** The built-in tools, and those of the project's MCP servers. */
export function openToolbox(place: Workplace, persona: Persona): Toolbox {
  const builtIn = builtInTools(place, persona);
  const mcp = mcpTools(place, persona);
  const ownerOf = (name: string): typeof mcp => (name.startsWith('mcp__') ? mcp : builtIn);
  return {
    briefing: () => builtIn.briefing(),
    definitions: async () => (await Promise.all([builtIn.definitions(), mcp.definitions()])).flat(),
    describe: (call) => ownerOf(call.name).describe(call),
    run: (call, spool) => ownerOf(call.name).run(call, spool),
  };
}
