import { type CompiledFlow, type Node, showArgument, showTemplate, walk } from '../../dsl';
import { isActivityStep } from '../../interpreter/steps/activity';

/** What a flow can do to this machine. Nothing is cut short: the end of a command matters as much as its start. */
export interface Inventory {
  /** Shell commands, MCP tools and the engine's own operations. */
  commands: { step: string; text: string; sandboxed: boolean }[];
  agents: AgentUse[];
}

export interface AgentUse {
  name: string;
  /** How many steps it runs. */
  steps: number;
  readOnly: boolean;
  /** The variables, such as secrets, that it asks to see. */
  env: string[];
}

export function inventoryOf(flow: CompiledFlow): Inventory {
  const nodes = [...walk(flow.body)];
  const agents = new Map<string, AgentUse>();
  for (const node of nodes) {
    if (!('agent' in node)) continue;
    const { name = node.agent, readOnly = false } = flow.agents[node.agent] ?? {};
    const use = agents.get(node.agent) ?? {
      name,
      steps: 0,
      readOnly,
      env: [],
    };
    agents.set(node.agent, use);
    use.steps++;
    if (node.kind !== 'agent') continue;
    use.env = [...new Set([...use.env, ...(node.env ?? [])])];
  }
  return { commands: nodes.flatMap(commandsOf), agents: [...agents.values()] };
}

function commandsOf(node: Node): Inventory['commands'] {
  if (node.kind === 'command') {
    const { name, command, cwd, stdin, sandbox = false } = node;
    const lines = [
      showTemplate(command),
      cwd && `(cwd) ${showTemplate(cwd)}`,
      stdin && `(stdin) ${showTemplate(stdin)}`,
    ];
    return [{ step: name, text: lines.filter(Boolean).join('\n'), sandboxed: sandbox }];
  }
  if (!isActivityStep(node)) return [];
  return [{ step: node.name, text: showArgument({ fields: node.arguments }), sandboxed: false }];
}
