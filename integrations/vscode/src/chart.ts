import { graphlib, layout } from '@dagrejs/dagre';

/** What `tenuto graph --json` prints. */
export interface Chart {
  nodes: Box[];
  edges: { from: string; to: string; label?: string; loop?: boolean }[];
}

interface Box {
  id: string;
  kind: string;
  name: string;
  detail?: string;
  capture?: string;
  line?: number;
}

interface Point {
  x: number;
  y: number;
}

const LONGEST_LINE = 36;
const CHARACTER = 7.3;
const LINE = 17;
const PADDING = 9;
const DOT = 10;

const ARROW =
  '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>';

export function svgOf({ nodes, edges }: Chart, linkTo: (line: number) => string): string {
  const graph = new graphlib.Graph({ multigraph: true });
  graph.setGraph({ ranksep: 30, nodesep: 24, marginx: 16, marginy: 16 });
  for (const box of nodes) graph.setNode(box.id, sizeOf(linesOf(box)));
  for (const [index, { from, to, label }] of edges.entries())
    graph.setEdge(
      from,
      to,
      label ? { width: shorten(label).length * CHARACTER, height: LINE } : {},
      String(index),
    );
  layout(graph);

  const wires = edges.map(({ from, to, label, loop }, index) => {
    const { points, x, y } = graph.edge(from, to, String(index)) as Point & { points: Point[] };
    const text = label ? `<text x="${x}" y="${y}">${escaped(shorten(label))}</text>` : '';
    return `<polyline class="${loop ? 'loop' : ''}" points="${points.map(({ x, y }) => `${x},${y}`).join(' ')}"/>${text}`;
  });
  const boxes = nodes.map((box) => {
    const drawn = draw(box, graph.node(box.id) as Point);
    return box.line === undefined ? drawn : `<a href="${escaped(linkTo(box.line))}">${drawn}</a>`;
  });
  const { width, height } = graph.graph() as { width: number; height: number };
  return `<svg width="${width}" height="${height}">${ARROW}${wires.join('')}${boxes.join('')}</svg>`;
}

function draw(box: Box, { x, y }: Point): string {
  const lines = linesOf(box);
  const { width, height } = sizeOf(lines);
  const top = y - height / 2;
  const texts = lines.map(
    (line, index) => `<text x="${x}" y="${top + PADDING + (index + 0.5) * LINE}">${escaped(line)}</text>`,
  );
  const frame = `<rect x="${x - width / 2}" y="${top}" width="${width}" height="${height}" rx="6"/>`;
  return `<g class="${escaped(box.kind)}"><title>${escaped(box.detail ?? box.name)}</title>${frame}${texts.join('')}</g>`;
}

function linesOf({ kind, name, detail, capture }: Box): string[] {
  return [kind !== 'join' && name, detail, capture && `→ ${capture}`].flatMap((line) =>
    line ? shorten(line) : [],
  );
}

function sizeOf(lines: string[]): { width: number; height: number } {
  if (lines.length === 0) return { width: DOT, height: DOT };
  const longest = Math.max(...lines.map(({ length }) => length));
  return { width: longest * CHARACTER + 2 * PADDING, height: lines.length * LINE + 2 * PADDING };
}

function shorten(text: string): string {
  const characters = [...text.replace(/\s+/g, ' ')];
  return characters.slice(0, LONGEST_LINE).join('') + (characters.length > LONGEST_LINE ? '…' : '');
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
