import type { Analysis } from '../compile';
import type { Node } from '../compiled-flow';
import type { Source, Span } from '../source/source';
import { type ArmItem, type GroupItem, type Item, keywordOf } from '../syntax/tree';
import { childrenOf } from '../walk';

/** Where an item or an arm is written, and what stands around it. */
export interface Site extends Span {
  item: Item | ArmItem;
  /** Itself included. */
  siblings: Site[];
  parent?: Site;
  /** Its siblings run beside it, not before and after. */
  isBranch: boolean;
}

/** By the id of the compiled flow's node. What an action or a called flow holds is written elsewhere, and has none. */
export function sitesOf({ compiled, items, document: { source } }: Analysis): Map<string, Site> {
  // Only `||` groups can start where something else does, and both walks meet those from the outside in.
  const byPlace = new Map<string, Site[]>();
  const keyOf = ({ line, column }: Node['at'], isFork: boolean): string => `${line}:${column}:${isFork}`;

  function collect(list: (Item | ArmItem)[], isBranch: boolean, parent?: Site): void {
    const siblings: Site[] = [];
    for (const item of list) {
      const site: Site = { ...extentOf(item, source), item, siblings, parent, isBranch };
      siblings.push(site);
      if (!('kind' in item)) {
        collect(item.items, false, site);
        continue;
      }
      const branches = branchesOf(item);
      const isFork = branches !== undefined && !(item.kind === 'group' && item.header);
      const key = keyOf(source.positionOf(item.span.start), isFork);
      byPlace.set(key, [...(byPlace.get(key) ?? []), site]);
      if (branches) collect(branches, true, site);
      else if (item.kind === 'group') collect(item.items, false, site);
      else if (item.kind === 'choice') collect(item.arms, false, site);
    }
  }

  const sites = new Map<string, Site>();
  function match(node: Node): void {
    const found = byPlace.get(keyOf(node.at, node.kind === 'parallel')) ?? [];
    const here = node.kind === 'sequence' ? found.filter(isSequence) : found;
    const site = here.length > 1 ? here.shift() : here[0];
    if (site) sites.set(node.id, site);
    // The worktrees of a `best` block are written nowhere, and its pick is written in its header.
    if (node.kind === 'best') for (const { body } of node.branches) match(body);
    else if (node.kind !== 'call') childrenOf(node).forEach(match);
    if (node.kind === 'best' && site) sites.set(node.pick.id, site);
  }

  collect(items, false);
  match(compiled.body);
  return sites;
}

function isSequence({ item }: Site): boolean {
  return 'kind' in item && (item.kind === 'action' || (item.kind === 'group' && !item.header));
}

/** The compiler makes one node of `[a || b]`, and of `race() => [a || b]`. */
function branchesOf(item: Item): Item[] | undefined {
  if (item.kind === 'parallel') return item.branches;
  if (item.kind !== 'group' || !mayBeFork(item)) return undefined;
  const [only, another] = item.items;
  return only?.kind === 'parallel' && !another ? only.branches : undefined;
}

function mayBeFork({ header }: GroupItem): boolean {
  return !header || ['race', 'best'].includes(keywordOf(header));
}

function extentOf(item: Item | ArmItem, source: Source): Span {
  const over = (first: number, last: Item | ArmItem | undefined, end = first): Span =>
    source.span(first, last ? extentOf(last, source).end : end);
  if (!('kind' in item))
    return over(item.tests[0].token.span.start, item.items.at(-1), item.tests.at(-1)?.token.span.end);
  switch (item.kind) {
    case 'group':
      return source.span(item.span.start, (item.close ?? item.open).span.end);
    case 'parallel':
      return over(item.span.start, item.branches.at(-1));
    case 'choice':
      return over(item.span.start, item.arms.at(-1));
    default:
      return 'token' in item ? item.token.span : item.span;
  }
}
