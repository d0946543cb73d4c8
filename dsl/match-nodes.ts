import type { Node } from './compiled-flow';
import { childrenOf, walk } from './walk';

/** Where a node stands, what it holds, and the options that do not change what it does. */
const NOT_TEXT = new Set([
  ...['id', 'at', 'capture', 'label', 'agent', 'items', 'branches', 'body', 'flow', 'pick'],
  ...['timeoutMs', 'retries', 'budgetUsd', 'fallback', 'env', 'limit', 'maxPasses', 'merge', 'cleansUp'],
]);
const NAMES = new Set(['variable', 'param', 'default', 'continues']);

interface Site {
  node: Node;
  parent?: Site;
  index: number;
  children: Site[];
  text: string;
  /** Its text with no names of variables, which an edit may have changed. */
  outline: string;
  /** The same for two nodes only if they and all that they hold read the same. */
  whole: string;
}

type Key = 'whole' | 'text' | 'outline';

/**
 * For each node of a flow that an edit left alone, its id in the edited flow. A node whose text stands once in both
 * is found wherever it moved. Equal ones are told apart by their neighbours, and failing that by their places.
 */
export function matchNodes(before: Node, after: Node): Map<string, string> {
  const wholes = new Map<string, string>();
  const [olds, news] = [sitesOf(before, wholes), sitesOf(after, wholes)];
  const pairs = new Map<Site, Site>();
  const taken = new Set<Site>();
  function pair(key: Key, old?: Site, next?: Site): void {
    if (!old || !next || old[key] !== next[key] || pairs.has(old) || taken.has(next)) return;
    pairs.set(old, next);
    taken.add(next);
    if (old.whole === next.whole)
      for (const child of old.children) pair('whole', child, next.children[child.index]);
  }
  function pairUnique(key: Key): void {
    const found = uniqueBy(news, key);
    for (const [text, old] of uniqueBy(olds, key)) pair(key, old, found.get(text));
  }
  function pairNeighbours(key: Key, old: Site, next: Site): void {
    for (const step of old.parent?.node.kind === 'sequence' ? [1, -1] : [])
      pair(key, old.parent?.children[old.index + step], next.parent?.children[next.index + step]);
    if (old.children.length === next.children.length)
      for (const child of old.children) pair(key, child, next.children[child.index]);
    for (const end of [0, -1]) pair(key, old.children.at(end), next.children.at(end));
  }

  // From the surest sign to the least. A map's iterator also visits what is added meanwhile.
  pair('outline', olds[0], news[0]);
  for (const key of ['whole', 'text', 'outline'] as const) pairUnique(key);
  for (const [old, next] of pairs) pair('outline', old.parent, next.parent);
  for (const [old, next] of pairs) pairNeighbours('whole', old, next);
  for (const [old, next] of pairs) {
    pairNeighbours('whole', old, next);
    pairNeighbours('outline', old, next);
  }
  return new Map([...pairs].map(([old, next]) => [old.node.id, next.node.id]));
}

function sitesOf(root: Node, wholes: Map<string, string>): Site[] {
  const parents = new Map<Node, Site>();
  const sites = [...walk(root)].map((node) => {
    const parent = parents.get(node);
    const site: Site = {
      node,
      parent,
      index: parent?.children.length ?? 0,
      children: [],
      text: textOf(node, false),
      outline: textOf(node, true),
      whole: '',
    };
    parent?.children.push(site);
    for (const child of childrenOf(node)) parents.set(child, site);
    return site;
  });
  for (const site of sites.toReversed()) {
    const content = `${site.text} ${site.children.map(({ whole }) => whole).join()}`;
    site.whole = wholes.get(content) ?? String(wholes.size);
    wholes.set(content, site.whole);
  }
  return sites;
}

export function textOf(node: Node, withoutNames: boolean): string {
  if (withoutNames && childrenOf(node).length > 0) return node.kind;
  return JSON.stringify(node, (key, value: unknown) =>
    NOT_TEXT.has(key) || (withoutNames && NAMES.has(key)) ? undefined : value,
  );
}

function uniqueBy(sites: Site[], key: Key): Map<string, Site | undefined> {
  const found = new Map<string, Site | undefined>();
  for (const site of sites) found.set(site[key], found.has(site[key]) ? undefined : site);
  return found;
}
