import { counted } from '../../../../display/words';
import { inSlices } from '../../in-slices';
import { fileLinks } from '../impact';
import { folderOf, nameOf, remembered } from '../imports/tree';
import { type CodeGraph, type CodeNode, fileOf, idOf, withContents } from '../model';
import type { Item, Link } from './shapes';

/** A folder, a file or a symbol, in the tree that the screen opens. */
export interface Place {
  id: string;
  label: string;
  parent?: Place;
  node?: CodeNode;
  /** Empty for a file until it is first opened. */
  children: Place[];
  files: number;
}

export class Links {
  private readonly links = new Map<string, Link>();

  add(from: Place, to: Place, count: number, isGuess: boolean): void {
    if (from === to) return;
    const key = `${from.id}\n${to.id}`;
    const link = this.links.get(key) ?? { from: from.id, to: to.id, count: 0, isGuess };
    link.count += count;
    link.isGuess &&= isGuess;
    this.links.set(key, link);
  }

  get all(): Link[] {
    return [...this.links.values()];
  }
}

/** From the top down to the place itself, without the root. */
export function trailOf(place: Place): Place[] {
  return place.parent ? [...trailOf(place.parent), place] : [];
}

/** The two places that hold these and are side by side. There are none if one holds the other. */
export function siblingsOf(from: Place, to: Place): [Place, Place] | undefined {
  const [left, right] = [trailOf(from), trailOf(to)];
  const index = left.findIndex((place, at) => place !== right[at]);
  const [a, b] = [left[index], right[index]];
  return a && b && [a, b];
}

export function itemOf({ id, label, node, files }: Place): Item {
  if (!node) return { id, label, kind: 'folder', detail: counted(files, 'file') };
  if (node.kind !== 'file') return { id, label, kind: node.kind, detail: `line ${node.line}` };
  return {
    id,
    label,
    kind: 'file',
    detail: node.symbols.length > 0 ? counted(node.symbols.length, 'symbol') : '',
  };
}

/** For a place that is shown outside its box. */
export function locatedItemOf(place: Place): Item {
  const { node, id } = place;
  if (node && node.kind !== 'file') return { ...itemOf(place), label: node.fullName, detail: node.file.path };
  return { ...itemOf(place), label: nameOf(id), detail: folderOf(id) === '.' ? '' : folderOf(id) };
}

/** The graph as a tree of places. */
export class Atlas {
  readonly root: Place = { id: '', label: '', children: [], files: 0 };
  private readonly places = new Map<string, Place>();
  private readonly between = new Map<Place | undefined, Links>();

  private constructor(readonly graph: CodeGraph) {
    const folderAt = remembered((path): Place => {
      return path === '.' ? this.root : this.add(folderAt(folderOf(path)), `${path}/`, nameOf(path));
    });
    for (const file of graph.files.values()) {
      const place = this.add(folderAt(folderOf(file.path)), file.path, nameOf(file.path), file);
      for (let above: Place | undefined = place; above; above = above.parent) above.files++;
    }
    this.joinLoneFolders(this.root);
  }

  static async of(graph: CodeGraph): Promise<Atlas> {
    const atlas = new Atlas(graph);
    await inSlices(graph.files.values(), (file) => {
      for (const [other, { edge, count }] of fileLinks(file, 'outgoing'))
        atlas.link(file, other, count, edge.isGuess);
    });
    return atlas;
  }

  find(id: string): Place | undefined {
    for (const { index } of id.matchAll(/:/g)) {
      const file = this.places.get(id.slice(0, index));
      if (file) this.childrenOf(file);
    }
    return this.places.get(id);
  }

  placeOf(node: CodeNode): Place {
    return this.places.get(idOf(node)) ?? this.find(idOf(node)) ?? this.root;
  }

  childrenOf(place: Place): Place[] {
    const { node, children } = place;
    if (node?.kind !== 'file' || children.length > 0) return children;
    for (const symbol of node.symbols) {
      const parent = (symbol.parent && this.places.get(idOf(symbol.parent))) ?? place;
      const label = parent === place ? symbol.fullName : symbol.name;
      if (!this.places.has(idOf(symbol))) this.add(parent, idOf(symbol), label, symbol);
    }
    for (const { from, to, isGuess } of node.symbols.flatMap(({ outgoing }) => outgoing))
      if (fileOf(to) === node) this.link(from, to, 1, isGuess);
    return children;
  }

  /** Among the children of a place. */
  linksIn(place: Place): Link[] {
    return this.between.get(place)?.all ?? [];
  }

  /** The files of a folder, or else its own file or symbol. */
  nodesOf({ node, children }: Place): CodeNode[] {
    return node ? [node] : children.flatMap((child) => this.nodesOf(child));
  }

  /** What uses the place from outside it, or what it uses there: files for a file or folder, and else symbols. */
  neighborsOf(place: Place, direction: 'incoming' | 'outgoing'): [Place, count: number, isGuess: boolean][] {
    const nodes = this.nodesOf(place);
    const [first] = nodes;
    const inside = new Set(first?.kind === 'file' ? nodes : nodes.flatMap(withContents));
    const ends = [...inside].flatMap((node): [CodeNode, number, boolean][] =>
      node.kind === 'file'
        ? [...fileLinks(node, direction)].map(([other, { edge, count }]) => [other, count, edge.isGuess])
        : node[direction].map(({ from, to, isGuess }) => [direction === 'incoming' ? from : to, 1, isGuess]),
    );
    // A file's import adds nothing to the uses that follow it.
    const withSymbols = new Set<CodeNode>(
      ends.flatMap(([node]) => (node.kind === 'file' ? [] : [node.file])),
    );
    return ends
      .filter(([node]) => !inside.has(node) && !withSymbols.has(node))
      .map(([node, count, isGuess]) => [this.placeOf(node), count, isGuess]);
  }

  private link(from: CodeNode, to: CodeNode, count: number, isGuess: boolean): void {
    const pair = siblingsOf(this.placeOf(from), this.placeOf(to));
    if (!pair) return;
    const links = this.between.get(pair[0].parent) ?? new Links();
    this.between.set(pair[0].parent, links);
    links.add(...pair, count, isGuess);
  }

  private add(parent: Place, id: string, label: string, node?: CodeNode): Place {
    const place = { id, label, parent, node, children: [], files: 0 };
    parent.children.push(place);
    this.places.set(id, place);
    return place;
  }

  /** `src/main/java` is one box, if its folders hold nothing else. */
  private joinLoneFolders(folder: Place): void {
    folder.children = folder.children.map((child) => {
      let last = child;
      for (
        let [next] = last.children;
        next && !next.node && last.children.length === 1;
        [next] = last.children
      ) {
        this.places.delete(last.id);
        last = Object.assign(next, { label: `${last.label}/${next.label}`, parent: folder });
      }
      this.joinLoneFolders(last);
      return last;
    });
  }
}
