import { type CodeFile, type CodeNode, type Edge, fileOf, withContents } from './model';

/** All the edges from one file to another, as one. */
export interface FileLink {
  /** The surest of them. */
  edge: Edge;
  count: number;
}

/** The files that depend on this one, or that it depends on. */
export function fileLinks(file: CodeFile, direction: 'incoming' | 'outgoing'): Map<CodeFile, FileLink> {
  const links = new Map<CodeFile, FileLink>();
  for (const node of withContents(file)) {
    for (const edge of node[direction]) {
      const other = fileOf(direction === 'incoming' ? edge.from : edge.to);
      if (other === file) continue;
      const link = links.get(other) ?? { edge, count: 0 };
      if (link.edge.isGuess && (!edge.isGuess || edge.kind === 'import')) link.edge = edge;
      link.count++;
      links.set(other, link);
    }
  }
  return links;
}

export interface Dependent {
  node: CodeNode;
  /** How many steps away it is. */
  depth: number;
  /** Its first step towards the subject. */
  edge: Edge;
  /** Every way from it to the subject has a guess in it. */
  isGuess: boolean;
}

/** What depends on these files or symbols, directly or not. The sure ones come first, and the nearest first among them. */
export function dependentsOf(subjects: CodeNode[], mostDepth = Infinity): Dependent[] {
  const byFile = subjects.every(({ kind }) => kind === 'file');
  const starts = byFile ? subjects : subjects.flatMap(withContents);
  const edgesTo = (node: CodeNode): Edge[] => {
    if (node.kind !== 'file') return node.incoming;
    return byFile ? [...fileLinks(node, 'incoming').values()].map(({ edge }) => edge) : [];
  };
  const found = new Map<CodeNode, Dependent>();
  for (const isGuess of [false, true]) {
    // A map is iterated in the order of its growth, so this goes breadth first.
    const depths = new Map(starts.map((node) => [node, 0]));
    for (const [reached, depth] of depths) {
      for (const edge of depth < mostDepth ? edgesTo(reached) : []) {
        const node = byFile ? fileOf(edge.from) : edge.from;
        if (depths.has(node) || (edge.isGuess && !isGuess)) continue;
        // Followed from file to file, one wrongly guessed call would bring in most of a project.
        const isLoose = byFile && edge.isGuess && edge.kind !== 'import';
        if (isLoose && depth > 0) continue;
        if (!isLoose) depths.set(node, depth + 1);
        if (!found.has(node)) found.set(node, { node, depth: depth + 1, edge, isGuess });
      }
    }
  }
  return [...found.values()];
}
