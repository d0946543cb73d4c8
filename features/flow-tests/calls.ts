import { type CompiledFlow, type Node, walk } from '../../dsl';
import { MockQueue } from './mock-queue';
import type { Spec } from './spec';

/** Turns each `@call` that has a mock into a single step, so that the flow it calls does not run. */
export function withMockedCalls(compiled: CompiledFlow, { mocks }: Spec): CompiledFlow {
  const queue = new MockQueue(mocks);
  const standIns = new Map<unknown, Node>();
  for (const node of walk(compiled.body)) {
    if (node.kind !== 'call' || queue.keyFor(node) === undefined) continue;
    // An MCP step is the one that takes arguments as a call does.
    const { flow, ...call } = node;
    standIns.set(node, { ...call, kind: 'mcp', server: '', tool: flow.name });
  }
  return JSON.parse(
    JSON.stringify(compiled, (_key, part: unknown) => standIns.get(part) ?? part),
  ) as CompiledFlow;
}
