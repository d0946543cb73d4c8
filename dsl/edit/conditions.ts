import type { Node } from '../compiled-flow';
import { childrenOf } from '../walk';

// Where an arm ends depends on layout, so a small edit could put other steps under other conditions.

/** Whether each step of `before` that is not `gone` still runs under the same conditions. */
export function keepsConditions(before: Node, after: Node, gone?: string): boolean {
  const now = [...guarded(after, '')];
  let next = 0;
  return [...guarded(before, '', gone)].every((step) => (next = now.indexOf(step, next) + 1) > 0);
}

function* guarded(node: Node, conditions: string, gone?: string): Iterable<string> {
  if (node.id === gone || (node.kind === 'best' && node.pick.id === gone)) return;
  if ('name' in node) yield `${conditions}${node.name}`;
  else {
    const arms =
      node.kind === 'best' ? node.arms : 'arms' in node ? node.arms.filter(({ body }) => body) : [];
    for (const [index, child] of childrenOf(node).entries()) {
      const own = arms?.[index]?.tests.map(({ text }) => `(${text})`).join('') ?? '';
      yield* guarded(child, conditions + own, gone);
    }
  }
}
