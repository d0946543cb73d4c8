import { counted } from '../../../../display/words';
import { dependentsOf, fileLinks } from '../impact';
import { fileOf } from '../model';
import { type Atlas, itemOf, Links, locatedItemOf, type Place, siblingsOf, trailOf } from './atlas';
import type {
  Box,
  Change,
  CodeView,
  Details,
  Drawing,
  Link,
  Neighbor,
  RunImpact,
  Some,
  ViewRequest,
} from './shapes';

/** How many items a box or a column shows at first, and how many once more are asked for. */
const SHOWN = { box: 40, column: 14, more: 300 };
const MOST_LISTED = 200;

/** The drawing for the screen's state: a run's changes, one item with its neighbors, or the map. */
export function viewOf(atlas: Atlas, request: ViewRequest): CodeView {
  const chosen = atlas.find(request.chosen ?? request.focus ?? '');
  const focus = atlas.find(request.focus ?? '');
  const run = request.changes && changesDrawing(atlas, request.changes, request);
  const drawing = focus ? focusDrawing(atlas, focus, request) : (run ?? mapDrawing(atlas, request, chosen));
  const files = [...atlas.graph.files.values()];
  return {
    ...drawing,
    impact: run?.impact,
    files: files.length,
    symbols: files.reduce((sum, { symbols }) => sum + symbols.length, 0),
    details: chosen && detailsOf(atlas, chosen),
    chosenLinks: chosen && !drawing.columns ? linksOf(atlas, chosen, drawing) : [],
  };
}

const some = <T>(items: T[]): Some<T> => ({ items: items.slice(0, MOST_LISTED), total: items.length });

function moreBox(holder: string, left: number, isAsked: boolean): Box[] {
  const detail = isAsked ? 'Find reaches them' : '';
  return left > 0 ? [{ id: `more:${holder}`, label: `${left} more`, kind: 'more', detail }] : [];
}

function mapDrawing(atlas: Atlas, request: ViewRequest, chosen?: Place): Drawing {
  const trail = chosen ? trailOf(chosen) : [];
  const open = new Set([...request.open, ...trail.slice(0, -1).map(({ id }) => id)]);
  const drawing: Drawing = { boxes: [], links: [] };
  const draw = (holder: Place, parent?: string): void => {
    const children = atlas.childrenOf(holder);
    const links = atlas.linksIn(holder);
    const weights = new Map<string, number>();
    for (const { from, to } of links)
      for (const id of [from, to]) weights.set(id, (weights.get(id) ?? 0) + 1);
    const weightOf = (place: Place): number =>
      open.has(place.id) || place === chosen
        ? 1e9
        : (weights.get(place.id) ?? 0) + (place.node ? 0 : 1e6 + place.files);
    const isAsked = request.more.includes(holder.id);
    const best = children
      .toSorted((a, b) => weightOf(b) - weightOf(a))
      .slice(0, isAsked ? SHOWN.more : SHOWN.box);
    const shown = new Set(best.map(({ id }) => id));
    drawing.links.push(
      ...links.filter(({ from, to, isGuess }) => !isGuess && shown.has(from) && shown.has(to)),
    );
    for (const place of children.filter(({ id }) => shown.has(id))) {
      const canOpen =
        place.children.length > 0 || (place.node?.kind === 'file' && place.node.symbols.length > 0);
      drawing.boxes.push({ ...itemOf(place), parent, canOpen });
      if (canOpen && open.has(place.id)) draw(place, place.id);
    }
    drawing.boxes.push(
      ...moreBox(holder.id, children.length - shown.size, isAsked).map((box) => ({ ...box, parent })),
    );
  };
  draw(atlas.root);
  return drawing;
}

/** Each link of the chosen place ends at the innermost box that is drawn. */
function linksOf(atlas: Atlas, chosen: Place, { boxes }: Drawing): Link[] {
  const drawn = new Set(boxes.map(({ id }) => id));
  const around = new Set(trailOf(chosen));
  const links = new Links();
  for (const direction of ['incoming', 'outgoing'] as const) {
    for (const [place, count, isGuess] of atlas.neighborsOf(chosen, direction)) {
      const box = trailOf(place).findLast(({ id }) => drawn.has(id));
      if (!box || around.has(box)) continue;
      if (direction === 'incoming') links.add(box, chosen, count, isGuess);
      else links.add(chosen, box, count, isGuess);
    }
  }
  return links.all;
}

/** A folder's neighbors are other folders. The sure and the strong come first. */
function neighborsOf(atlas: Atlas, subject: Place, direction: 'incoming' | 'outgoing'): Neighbor[] {
  const links = new Links();
  for (const [place, count, isGuess] of atlas.neighborsOf(subject, direction))
    links.add(subject, subject.node ? place : (siblingsOf(subject, place)?.[1] ?? place), count, isGuess);
  return links.all
    .sort((a, b) => +a.isGuess - +b.isGuess || b.count - a.count)
    .map(({ to, count, isGuess }) => ({ ...locatedItemOf(atlas.find(to) ?? subject), count, isGuess }));
}

function detailsOf(atlas: Atlas, place: Place): Details {
  const sure = dependentsOf(atlas.nodesOf(place)).filter(({ isGuess }) => !isGuess);
  return {
    ...itemOf(place),
    trail: trailOf(place).slice(0, -1).map(itemOf),
    usedBy: some(neighborsOf(atlas, place, 'incoming')),
    uses: some(neighborsOf(atlas, place, 'outgoing')),
    reach: new Set(sure.map(({ node }) => fileOf(node))).size,
  };
}

function columnOf(boxes: Box[], column: number, { more }: ViewRequest): Box[] {
  const isAsked = more.includes(`column ${column}`);
  const shown = boxes.slice(0, isAsked ? SHOWN.more : SHOWN.column);
  return [...shown, ...moreBox(`column ${column}`, boxes.length - shown.length, isAsked)].map((box) => ({
    ...box,
    column,
  }));
}

function among(boxes: Box[], links: Link[]): Link[] {
  const drawn = new Set(boxes.map(({ id }) => id));
  return links.filter(({ from, to }) => drawn.has(from) && drawn.has(to));
}

function focusDrawing(atlas: Atlas, focus: Place, request: ViewRequest): Drawing {
  const [users, used] = [neighborsOf(atlas, focus, 'incoming'), neighborsOf(atlas, focus, 'outgoing')];
  // What is on both sides is drawn once, with a link each way.
  const onLeft = new Set(columnOf(users, 0, request).map(({ id }) => id));
  const columns = [users, [locatedItemOf(focus)], used.filter(({ id }) => !onLeft.has(id))];
  const boxes = columns.flatMap((items, column) => columnOf(items, column, request));
  const links = [
    ...users.map(({ id, count, isGuess }) => ({ from: id, to: focus.id, count, isGuess })),
    ...used.map(({ id, count, isGuess }) => ({ from: focus.id, to: id, count, isGuess })),
  ];
  return { boxes, links: among(boxes, links), columns: ['Used by', '', 'Uses'] };
}

function changesDrawing(
  atlas: Atlas,
  changes: Change[],
  request: ViewRequest,
): Drawing & { impact: RunImpact } {
  const changed = changes.flatMap(({ path, status }) => {
    const file = atlas.graph.files.get(path);
    return file ? [{ file, box: { ...locatedItemOf(atlas.placeOf(file)), change: status } }] : [];
  });
  const dependents = dependentsOf(changed.map(({ file }) => file)).map(({ node, depth, isGuess }) => ({
    ...locatedItemOf(atlas.placeOf(node)),
    count: depth,
    isGuess,
  }));
  const columns = [
    dependents.filter(({ count }) => count > 1),
    dependents.filter(({ count }) => count === 1),
    changed.map(({ box }) => box),
  ];
  const boxes = columns.flatMap((items, column) => columnOf(items, column, request));
  const columnAt = new Map(boxes.map(({ id, column = 0 }) => [id, column]));
  const links = boxes.flatMap(({ id, column = 0 }) => {
    const file = atlas.graph.files.get(id);
    return [...(file ? fileLinks(file, 'outgoing') : [])]
      .filter(([{ path }]) => columnAt.get(path) === column + 1)
      .map(([{ path }, { count, edge }]) => ({ from: id, to: path, count, isGuess: edge.isGuess }));
  });
  return {
    boxes,
    links,
    columns: ['Depend through others', 'Depend directly', `Changed: ${counted(changed.length, 'file')}`],
    impact: {
      changed: some(changed.map(({ box }) => box)),
      dependents: some(dependents),
      others: changes.length - changed.length,
    },
  };
}
