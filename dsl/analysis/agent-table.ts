import type { Agent } from '../plan';

/** `Plan.agents`. Two flows may define one name differently, so a key is not always the name. */
export class AgentTable {
  private readonly agents = new Map<string, Agent>();
  private readonly keysByObject = new Map<Agent, string>();
  private readonly keysByContent = new Map<string, string>();
  private readonly counts = new Map<string, number>();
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
    const content = JSON.stringify(agent);
    const known = this.keysByContent.get(content);
    if (known !== undefined) return known;
    const count = (this.counts.get(agent.name) ?? 0) + 1;
    const key = count === 1 ? agent.name : `${agent.name}#${count}`;
    this.counts.set(agent.name, count);
    this.keysByContent.set(content, key);
    this.agents.set(key, agent);
    return key;
  }
}
