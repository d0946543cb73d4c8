import type { Agent } from '../compiled-flow';

/** `CompiledFlow.agents`. Two flows may define one name differently, so a key is not always the name. */
export class AgentTable {
  private readonly agents = new Map<string, Agent>();
  private readonly keysByObject = new Map<Agent, string>();
  /** For a name that has been added more than once, its keys by content. */
  private readonly variants = new Map<string, Map<string, string>>();
  private readonly shared = new Map<string, Agent>();

  /** The one object for an agent that is the same in every flow. */
  share(identity: string, create: () => Agent): Agent {
    const agent = this.shared.get(identity) ?? create();
    this.shared.set(identity, agent);
    return agent;
  }

  keyOf(agent: Agent): string {
    const key = this.keysByObject.get(agent) ?? this.add(agent);
    this.keysByObject.set(agent, key);
    return key;
  }

  toRecord(): Record<string, Agent> {
    return Object.fromEntries(this.agents);
  }

  private add(agent: Agent): string {
    const first = this.agents.get(agent.name);
    if (!first) {
      this.agents.set(agent.name, agent);
      return agent.name;
    }
    const variants = this.variants.get(agent.name) ?? new Map([[JSON.stringify(first), agent.name]]);
    const content = JSON.stringify(agent);
    const key = variants.get(content) ?? `${agent.name}#${variants.size + 1}`;
    this.variants.set(agent.name, variants.set(content, key));
    this.agents.set(key, agent);
    return key;
  }
}
