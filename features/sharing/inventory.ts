import { type CompiledFlow, type Node, showArgument, showTemplate, walk } from '../../dsl';
import { isProgram } from '../../dsl/programs';
import { isActivityStep } from '../../interpreter/steps/activity';

/** What a flow can do to this machine. Nothing is cut short: the end of a command matters as much as its start. */
export interface Inventory {
  /** Shell commands, MCP tools and the engine's own operations. */
  commands: { step: string; text: string }[];
  agents: AgentUse[];
}

export interface AgentUse {
  name: string;
  /** How many steps it runs. */
  steps: number;
  readOnly: boolean;
  /** It is an agent program, or the flow may choose one as it runs. Tenuto's sandbox does not hold those. */
  unconfined: boolean;
  /** The variables, such as secrets, that it asks to see. */
  env: string[];
}

export function inventoryOf(flow: CompiledFlow): Inventory {
  const nodes = [...walk(flow.body)];
  const agents = new Map<string, AgentUse>();
  for (const node of nodes) {
    if (!('agent' in node)) continue;
    const { name = node.agent, readOnly = false, runner = '' } = flow.agents[node.agent] ?? {};
    const use = agents.get(node.agent) ?? {
      name,
      steps: 0,
      readOnly,
      unconfined: isProgram(runner),
      env: [],
    };
    agents.set(node.agent, use);
    use.steps++;
    if (node.kind !== 'agent') continue;
    use.unconfined ||= node.using !== undefined;
    use.env = [...new Set([...use.env, ...(node.env ?? [])])];
  }
  return { commands: nodes.flatMap(commandsOf), agents: [...agents.values()] };
}

function commandsOf(node: Node): Inventory['commands'] {
  if (node.kind === 'command') {
    const { name, command, cwd, stdin } = node;
    const lines = [
      showTemplate(command),
      cwd && `(cwd) ${showTemplate(cwd)}`,
      stdin && `(stdin) ${showTemplate(stdin)}`,
    ];
    return [{ step: name, text: lines.filter(Boolean).join('\n') }];
  }
  if (!isActivityStep(node)) return [];
  return [{ step: node.name, text: showArgument({ fields: node.arguments }) }];
}
