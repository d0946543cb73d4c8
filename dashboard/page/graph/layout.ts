import type { Box, Edge } from '../../../display/chart';
import type { Node } from '../../../dsl/compiled-flow';
import { childrenOf, walk } from '../../../dsl/walk';
import type { Drawing } from '../../shapes';

// A flow is nested, so its picture needs no search: a sequence is a column, and branches stand side by side.

const STEP = { width: 264, height: 58 };
const PILL_HEIGHT = 28;
const DOT = { width: 10, height: 10 };
const GAP = { x: 28, y: 32 };
/** Below a choice, for the conditions. */
const LABEL_ROOM = 24;
const BYPASS_WIDTH = 60;
const LOOP_SPACING = 16;

export interface PlacedBox extends Box {
  shape: 'step' | 'pill' | 'dot';
  x: number;
  y: number;
  width: number;
  height: number;
  /** The nodes whose steps it stands for. */
  covers: string[];
}

export interface RoutedEdge extends Edge {
  points: [x: number, y: number][];
}

interface Block {
  width: number;
  height: number;
  place(centre: number, top: number): void;
}

/** A called flow is one box, unless it is among the `unfolded`. */
export function layOut(
  { body, chart }: Drawing,
  unfolded: Set<string>,
): { boxes: PlacedBox[]; edges: RoutedEdge[]; width: number } {
  const known = new Map(chart.nodes.map((box) => [box.id, box]));
  const placed = new Map<string, PlacedBox>();
  const bypassing = new Set(chart.edges.filter(({ label }) => label === 'otherwise').map(({ from }) => from));
  const bypasses = new Map<string, number>();

  function box(id: string, shape: PlacedBox['shape'], covers = [id]): Block[] {
    const found = known.get(id);
    if (!found) return [];
    const size = {
      step: STEP,
      dot: DOT,
      pill: { width: Math.min(STEP.width, 44 + found.name.length * 6.6), height: PILL_HEIGHT },
    }[shape];
    return [
      {
        ...size,
        place: (centre, y) =>
          placed.set(id, { ...found, ...size, shape, covers, x: centre - size.width / 2, y }),
      },
    ];
  }

  function bypassOf(id: string): Block {
    return { width: BYPASS_WIDTH, height: 0, place: (centre) => bypasses.set(id, centre) };
  }

  function blocksOf(node: Node): Block[] {
    const inside = (): Block[] => childrenOf(node).map((child) => column(blocksOf(child)));
    switch (node.kind) {
      case 'sequence':
        return node.items.flatMap(blocksOf);
      case 'jump':
        return [];
      case 'label':
        return box(node.id, 'pill');
      case 'best': {
        const branches = node.branches.map(({ body }) => column(blocksOf(body)));
        const headroom = node.arms ? LABEL_ROOM : 0;
        return [
          ...box(node.id, 'pill'),
          row(branches, headroom),
          ...box(`${node.id}_end`, 'dot'),
          ...blocksOf(node.pick),
        ];
      }
      case 'choice':
      case 'route': {
        const arms = inside().filter(({ height }) => height > 0);
        return [...box(node.id, 'pill'), row(bypassing.has(node.id) ? [...arms, bypassOf(node.id)] : arms)];
      }
      case 'defer':
        return [...box(node.id, 'pill'), row([...inside(), bypassOf(node.id)])];
      default:
        if (!known.has(`${node.id}_end`)) return box(node.id, 'step');
        if (node.kind === 'call' && !unfolded.has(node.id)) return box(node.id, 'step', within(node));
        return [
          ...box(node.id, 'pill', node.kind === 'call' || node.kind === 'each' ? within(node) : undefined),
          row(inside(), 0),
          ...box(`${node.id}_end`, 'dot'),
        ];
    }
  }

  const whole = column([...box('start', 'dot'), ...blocksOf(body), ...box('end', 'dot')]);
  whole.place(0, 0);
  const boxes = [...placed.values()];
  let loops = 0;
  const edges = chart.edges.flatMap((edge): RoutedEdge[] => {
    const from = placed.get(edge.from) ?? placed.get(edge.from.replace(/_end$/, ''));
    const to = placed.get(edge.to);
    if (!from || !to) return [];
    const [x, bottom, toX] = [from.x + from.width / 2, from.y + from.height, to.x + to.width / 2];
    const [early, late] = [bottom + GAP.y / 2, to.y - GAP.y / 2];
    const routed = (...points: RoutedEdge['points']): RoutedEdge[] => [{ ...edge, from: from.id, points }];
    if (edge.loop) {
      const passed = boxes.filter(({ y }) => y >= to.y && y <= from.y);
      const lane = Math.max(...passed.map((one) => one.x + one.width)) + LOOP_SPACING * (2 + (loops++ % 4));
      const leaving: RoutedEdge['points'] = edge.label
        ? [
            [from.x + from.width, from.y + from.height / 2],
            [lane, from.y + from.height / 2],
          ]
        : [
            [x, bottom],
            [x, early],
            [lane, early],
          ];
      return routed(...leaving, [lane, to.y + to.height / 2], [to.x + to.width, to.y + to.height / 2]);
    }
    const isBypass = edge.label === 'otherwise' || (from.kind === 'defer' && !edge.label);
    const lane = isBypass ? (bypasses.get(from.id) ?? x) : from.shape === 'pill' ? toX : x;
    return routed([x, bottom], [x, early], [lane, early], [lane, late], [toX, late], [toX, to.y]);
  });
  return { boxes, edges, width: whole.width + (loops > 0 ? 10 * LOOP_SPACING : 0) };
}

function within(node: Node): string[] {
  return [...walk(node)].map(({ id }) => id);
}

function column(blocks: Block[]): Block {
  return {
    width: blocks.reduce((widest, { width }) => Math.max(widest, width), 0),
    height: blocks.reduce((sum, { height }) => sum + height + GAP.y, -GAP.y),
    place(centre, top) {
      for (const block of blocks) {
        block.place(centre, top);
        top += block.height + GAP.y;
      }
    },
  };
}

function row(blocks: Block[], headroom = LABEL_ROOM): Block {
  const width = blocks.reduce((sum, block) => sum + block.width + GAP.x, -GAP.x);
  const tallest = blocks.reduce((most, { height }) => Math.max(most, height), 0);
  return {
    width,
    height: tallest > 0 ? tallest + headroom : -GAP.y / 2,
    place(centre, top) {
      let left = centre - width / 2;
      for (const block of blocks) {
        block.place(left + block.width / 2, top + headroom);
        left += block.width + GAP.x;
      }
    },
  };
}
