import type { CompiledFlow, Node } from './compiled-flow';
import { textOf } from './match-nodes';
import { childrenOf } from './walk';

/**
 * The ids of the nodes of `before` that are sure to run as they did: neither an edit nor one of `changedParams` is in
 * them, or in anything that can run before them. Edits to a clean-up do not count, as it runs last.
 */
export function unchangedNodes(
  before: CompiledFlow,
  after: CompiledFlow,
  changedParams: string[],
): Set<string> {
  const usualOf = ({ params }: CompiledFlow, name: string): string | undefined =>
    params.find((param) => param.name === name)?.default;
  const changed = before.params
    .filter(({ name }) => changedParams.includes(name) || usualOf(before, name) !== usualOf(after, name))
    .map(({ name }) => `"param":${JSON.stringify(name)}`);
  const unchanged: string[] = [];

  function isSame(old: Node, next: Node | undefined): boolean {
    const text = meaningOf(old, before);
    if (!next || text !== meaningOf(next, after) || changed.some((param) => text.includes(param)))
      return false;
    const [olds, news] = [childrenOf(old), childrenOf(next)];
    const start = unchanged.length;
    let loopStart = Infinity;
    const areSame = olds.every((child, index) => {
      if (child.kind === 'label') loopStart = Math.min(loopStart, unchanged.length);
      return isSame(child, news[index]);
    });
    if (old.kind === 'defer' || (areSame && olds.length === news.length)) return unchanged.push(old.id) > 0;
    // In a later pass, or a later item that is carried a value, the edit comes first.
    unchanged.splice(old.kind === 'each' && old.carry ? start : loopStart);
    return false;
  }

  isSame(before.body, after.body);
  return new Set(unchanged);
}

function meaningOf(node: Node, { agents }: CompiledFlow): string {
  const more = [
    node.capture,
    'agent' in node && agents[node.agent],
    node.kind === 'label' && node.maxPasses,
    node.kind === 'call' && node.flow.params,
  ];
  return textOf(node, false) + JSON.stringify(more);
}
