import type { Box, Drawing, Link } from '../../../features/search/graph/view/shapes';

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Placed extends Rectangle {
  box: Box;
  isOpen: boolean;
  depth: number;
}

export interface Layout {
  placed: Map<string, Placed>;
  /** Those worth drawing while nothing is chosen. */
  links: Link[];
  titles: (Rectangle & { text: string })[];
}

const HEIGHT = 46;
const HEADER = 44;
const PADDING = 16;
const GAP = { x: 14, row: 14, layer: 44, column: 84 };
const COLUMN_WIDTH = 220;

export function layOut(drawing: Drawing): Layout {
  return drawing.columns ? inColumns(drawing, drawing.columns) : nested(drawing);
}

function inColumns({ boxes, links }: Drawing, names: string[]): Layout {
  const layout: Layout = { placed: new Map(), links, titles: [] };
  let x = 0;
  for (const [column, text] of names.entries()) {
    const own = boxes.filter((box) => box.column === column);
    if (own.length === 0) continue;
    const top = (-Math.min(own.length, 15) * (HEIGHT + 8)) / 2;
    layout.titles.push({ text, x, y: top - 28, width: COLUMN_WIDTH, height: 22 });
    for (const [row, box] of own.entries()) {
      const y = top + row * (HEIGHT + 8);
      layout.placed.set(box.id, { box, x, y, width: COLUMN_WIDTH, height: HEIGHT, isOpen: false, depth: 0 });
    }
    x += COLUMN_WIDTH + GAP.column;
  }
  return layout;
}

/** In each box, what depends on others stands above them. */
function nested({ boxes, links }: Drawing): Layout {
  const byParent = Map.groupBy(boxes, ({ parent }) => parent);
  const linksFrom = Map.groupBy(links, ({ from }) => from);
  const layout: Layout = { placed: new Map(), links: [], titles: [] };

  function measure(box: Box, depth: number): Placed {
    const own = Math.min(260, Math.max(128, box.label.length * 7.4 + (box.canOpen ? 76 : 52)));
    const inner = byParent.has(box.id) ? arrange(box.id, depth + 1) : undefined;
    const size = inner
      ? { width: Math.max(own + 80, inner.width + 2 * PADDING), height: inner.height + HEADER + PADDING }
      : { width: own, height: HEIGHT };
    return { box, x: 0, y: 0, ...size, isOpen: Boolean(inner), depth };
  }

  /** Places a box's children from its top middle. */
  function arrange(parent: string | undefined, depth: number): { width: number; height: number } {
    const children = byParent.get(parent) ?? [];
    const { layers, kept } = layersOf(
      children,
      children.flatMap(({ id }) => linksFrom.get(id) ?? []),
    );
    layout.links.push(...kept);
    const sized = layers.map((layer) => layer.map((box) => measure(box, depth)));
    const area = sized
      .flat()
      .reduce((sum, { width, height }) => sum + (width + GAP.x) * (height + GAP.layer), 0);
    const room = Math.max(620, Math.sqrt(area) * 1.5);
    let [y, widest] = [0, 0];
    for (const layer of sized) {
      for (const row of wrapped(layer, room)) {
        const width = widthOf(row);
        let x = -width / 2;
        for (const one of row) {
          layout.placed.set(one.box.id, Object.assign(one, { x, y }));
          x += one.width + GAP.x;
        }
        widest = Math.max(widest, width);
        y += Math.max(...row.map(({ height }) => height)) + GAP.row;
      }
      y += GAP.layer - GAP.row;
    }
    return { width: widest, height: y - GAP.layer };
  }

  arrange(undefined, 0);
  // A parent comes before its children.
  for (const { id, parent } of boxes) {
    const [own, around] = [layout.placed.get(id), layout.placed.get(parent ?? '')];
    if (own && around)
      Object.assign(own, { x: own.x + around.x + around.width / 2, y: own.y + around.y + HEADER });
  }
  return layout;
}

const widthOf = (row: Placed[]): number => row.reduce((sum, { width }) => sum + width + GAP.x, -GAP.x);

function wrapped(layer: Placed[], room: number): Placed[][] {
  const rows: Placed[][] = [];
  for (const one of layer) {
    const row = rows.at(-1);
    if (row && widthOf([...row, one]) <= room) row.push(one);
    else rows.push([one]);
  }
  return rows;
}

/** It keeps no link that closes a cycle, or that a longer way already implies. The weakest link of a cycle gives way. */
function layersOf(boxes: Box[], links: Link[]): { layers: Box[][]; kept: Link[] } {
  const below = new Map(boxes.map(({ id }) => [id, new Set<string>()]));
  const reaches = (from: string, to: string): boolean => Boolean(below.get(from)?.has(to));
  const forward: Link[] = [];
  for (const link of links.toSorted((a, b) => b.count - a.count)) {
    if (reaches(link.to, link.from)) continue;
    forward.push(link);
    if (reaches(link.from, link.to)) continue;
    const added = [link.to, ...(below.get(link.to) ?? [])];
    for (const [id, reached] of below)
      if (id === link.from || reached.has(link.from)) added.forEach((one) => reached.add(one));
  }
  const out = Map.groupBy(forward, ({ from }) => from);
  const kept = forward.filter(({ from, to }) => !out.get(from)?.some((other) => reaches(other.to, to)));

  const heights = new Map<string, number>();
  const heightOf = (id: string): number => {
    const height = heights.get(id) ?? Math.max(0, ...(out.get(id) ?? []).map(({ to }) => heightOf(to) + 1));
    heights.set(id, height);
    return height;
  };
  const linked = new Set(forward.flatMap(({ from, to }) => [from, to]));
  const layers = [...Map.groupBy(boxes, ({ id }) => (linked.has(id) ? heightOf(id) : -1))]
    .sort(([a], [b]) => b - a)
    .map(([, layer]) => layer);

  // Each box goes under those that use it, so that fewer links cross.
  const into = Map.groupBy(kept, ({ to }) => to);
  const places = new Map<string, number>();
  const pullOn = ({ id }: Box): number => {
    const users = (into.get(id) ?? []).map(({ from }) => places.get(from) ?? 0.5);
    return users.length > 0 ? users.reduce((a, b) => a + b) / users.length : 0.5;
  };
  for (const layer of layers)
    layer
      .sort((a, b) => pullOn(a) - pullOn(b))
      .forEach(({ id }, index) => places.set(id, (index + 0.5) / layer.length));
  return { layers, kept };
}

/** A curve between the sides that face each other. */
export function curve(from: Rectangle, to: Rectangle, isSideways: boolean): string {
  const isBeside = from.y < to.y + to.height && to.y < from.y + from.height;
  if (isSideways || isBeside) {
    const [x1, x2] = from.x < to.x ? [from.x + from.width, to.x] : [from.x, to.x + to.width];
    // A link that points back stays clear of its twin.
    const drop = HEIGHT / 2 + (from.x < to.x ? 0 : 10);
    const [y1, y2, middle] = [from.y + drop, to.y + drop, (x1 + x2) / 2];
    return `M${x1},${y1} C${middle},${y1} ${middle},${y2} ${x2},${y2}`;
  }
  const isDown = from.y < to.y;
  const [y1, y2] = isDown ? [from.y + from.height, to.y] : [from.y, to.y + to.height];
  const nearest = ({ x, width }: Rectangle, other: Rectangle): number =>
    Math.min(x + width - 56, Math.max(x + 56, other.x + other.width / 2)) + (isDown ? 0 : 14);
  const [x1, x2, bend] = [nearest(from, to), nearest(to, from), (y2 - y1) * 0.6];
  return `M${x1},${y1} C${x1},${y1 + bend} ${x2},${y2 - bend} ${x2},${y2}`;
}
