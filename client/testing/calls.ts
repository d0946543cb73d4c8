import { type Node, type Plan, walk } from '../../dsl';
import { Script } from './script';
import type { Spec } from './spec';

/** Turns each `@call` that has a mock into a single step, so that the flow it calls does not run. */
export function withMockedCalls(plan: Plan, { mocks }: Spec): Plan {
  const script = new Script(mocks);
  const standIns = new Map<unknown, Node>();
  for (const node of walk(plan.body)) {
    if (node.kind !== 'call' || script.keyFor(node) === undefined) continue;
    // An MCP step is the one that takes arguments as a call does.
    const { flow, ...call } = node;
    standIns.set(node, { ...call, kind: 'mcp', server: '', tool: flow.name });
  }
  return JSON.parse(JSON.stringify(plan, (_key, part: unknown) => standIns.get(part) ?? part)) as Plan;
}
