import type { Node } from './compiled-flow';

/** The nodes directly inside a node, in source order. */
export function childrenOf(node: Node): Node[] {
  switch (node.kind) {
    case 'sequence':
      return node.items;
    case 'parallel':
    case 'race':
      return node.branches;
    case 'best':
      return [...node.branches, node.pick];
    case 'choice':
    case 'route':
      return node.arms.flatMap((arm) => arm.body ?? []);
    case 'each':
    case 'worktree':
    case 'serial':
    case 'defer':
      return [node.body];
    case 'call':
      return [node.flow.body];
    default:
      return [];
  }
}

/** A node and all that it holds, in source order. */
export function* walk(node: Node): Iterable<Node> {
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    for (const child of childrenOf(next).toReversed()) pending.push(child);
  }
}

export function hasDefer(node: Node): boolean {
  return [...walk(node)].some(({ kind }) => kind === 'defer');
}
