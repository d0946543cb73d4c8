import type { Analysis } from '../compile';
import type { Node } from '../compiled-flow';
import type { Document } from '../source/document';
import { hasDefer, walk } from '../walk';
import { afterBracketed, type Incoming, insertion, type Side } from './insertion';
import { extentOfRemoval, lifted, removal } from './removal';
import { rewrite } from './rewrite';
import { type Site, sitesOf } from './sites';
import { holds, insertAt, NEW, type Range, type Splice } from './splices';
import { type Fields, writtenOf } from './written';

/** A change to a flow's graph. Nodes are named by their ids in the compiled flow. */
export type Edit =
  /** The first step of a flow that has none. */
  | { kind: 'begin'; text: string }
  | { kind: 'insert'; text: string; side: Side; of: string }
  | { kind: 'move'; node: string; side: Side; of: string }
  | { kind: 'remove'; node: string }
  | { kind: 'change'; node: string; fields: Fields }
  /** When `node` fails, the flow goes back to `to`. */
  | { kind: 'loop'; node: string; to: string };

/** One way to make an edit in the text. */
export interface Plan {
  splices: Splice[];
  /** The offset of the step that the new or moved one is put next to. */
  anchor?: number;
  moved?: Range;
  /** The steps and conditions whose own text is changed. */
  rewritten?: Range[];
}

/** The second is for when the first does not fit. A string says why there is no way. */
type Plans = [Plan, Plan?] | string;

export function plansFor(wanted: Edit, analysis: Analysis): Plans {
  if (wanted.kind === 'begin') return 'the flow has steps already';
  const { document } = analysis;
  const sites = sitesOf(analysis);
  const nodes = new Map([...walk(analysis.compiled.body)].map((node) => [node.id, node]));
  const id = wanted.kind === 'insert' ? wanted.of : wanted.node;
  const otherId = 'of' in wanted ? wanted.of : 'to' in wanted ? wanted.to : id;
  const [site, node, other, otherNode] = [
    sites.get(id),
    nodes.get(id),
    sites.get(otherId),
    nodes.get(otherId),
  ];
  if (!site || !node || !other || !otherNode) return 'that step is written in a definition. Edit its text';

  const placings = (side: Side, step: Incoming, moved?: Site): Plans => {
    const gone = moved ? removal(moved, document) : [];
    const plan = (splices: Splice[]): Plan => ({
      splices: [...splices, ...gone],
      anchor: other.start,
      moved,
    });
    // Brackets would make a clean-up run sooner.
    const mayBracket = side === 'after' && otherNode.kind === 'choice' && !hasDefer(otherNode);
    return [
      plan(insertion(other, side, step, document)),
      mayBracket ? plan(afterBracketed(other, step, document)) : undefined,
    ];
  };
  switch (wanted.kind) {
    case 'insert':
      return placings(wanted.side, { text: wanted.text, from: NEW });
    case 'move':
      if (isThere(site, wanted.side, other)) return [{ splices: [], moved: site }];
      return placings(wanted.side, lifted(site, document), site);
    case 'remove': {
      const labels = spareLabels(extentOfRemoval(site), [...nodes.values()], sites);
      return [{ splices: [site, ...labels].flatMap((one) => removal(one, document)) }];
    }
    case 'change': {
      const written = writtenOf(site, node);
      const tests = written.places.conditions?.map(({ start, end }) => ({ start: start - 1, end })) ?? [];
      const rewritten = [{ start: site.start, end: site.start + 1 }, ...tests];
      return [{ splices: rewrite(document.source.text, written, wanted.fields), rewritten }];
    }
    case 'loop':
      return loop(site, other, document);
  }
}

function isThere(site: Site, side: Side, other: Site): boolean {
  if (holds(extentOfRemoval(site), other)) return true;
  if (site.siblings !== other.siblings || site.isBranch !== (side === 'beside')) return false;
  const distance = site.siblings.indexOf(site) - site.siblings.indexOf(other);
  return site.isBranch || distance === (side === 'after' ? 1 : -1);
}

/** With its last jump gone, a label would become a checkpoint, and wait for a person. */
function spareLabels(gone: Site, nodes: Node[], sites: Map<string, Site>): Site[] {
  const stays = ({ id }: Node): boolean => {
    const site = sites.get(id);
    return !site || !holds(gone, site);
  };
  const kept = nodes.filter(stays);
  const jumpedTo = new Set(kept.flatMap((node) => (node.kind === 'jump' ? node.label : [])));
  const pauses = new Set(
    kept.flatMap(({ kind, id }) => (kind === 'checkpoint' ? (sites.get(id) ?? []) : [])),
  );
  return kept
    .flatMap(({ kind, id }) => (kind === 'label' && !jumpedTo.has(id) ? (sites.get(id) ?? []) : []))
    .filter((site) => !pauses.has(site));
}

function loop(from: Site, to: Site, document: Document): Plans {
  if (from.isBranch) return "a branch cannot go back by itself. Drag from the dot at its group's end";
  if (to.isBranch) return "a loop cannot start inside a group. Drag to the group's top";
  const jump = (label: string): Splice => insertAt(from.end, ` (if failed)~> ${label}`, NEW);
  if ('isJumpedTo' in to.item && to.item.isJumpedTo) return [{ splices: [jump(to.item.name)] }];
  let label = '@again';
  for (let count = 2; from.source.text.includes(label); count++) label = `@again-${count}`;
  return [
    { splices: [...insertion(to, 'before', { text: `${label}(max=3)`, from: NEW }, document), jump(label)] },
  ];
}
