import {
  Background,
  BaseEdge,
  Controls,
  type Edge,
  type EdgeProps,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
} from '@xyflow/react';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { createContext, type ReactNode, useContext, useEffect, useEffectEvent, useMemo, useRef } from 'react';
import type { Box, CodeView } from '../../../features/search/graph/view/shapes';
import { ChangeMark, GuessMark, ItemText } from './items';
import { curve, type Layout, layOut, type Placed, type Rectangle } from './layout';

export interface Actions {
  choose: (id?: string) => void;
  toggle: (box: Box, isOpen: boolean) => void;
  focus: (id: string) => void;
}

type BoxNode = Node<{ placed: Placed; tone: string }, 'box'>;
type TitleNode = Node<{ text: string }, 'title'>;
type LinkEdge = Edge<{ path: string }, 'link'>;

const ActionsContext = createContext<Actions | undefined>(undefined);
const NODE_TYPES = { box: BoxView, title: ({ data }: NodeProps<TitleNode>) => <h3>{data.text}</h3> };
const EDGE_TYPES = {
  link: ({ data, markerEnd, style }: EdgeProps<LinkEdge>) => (
    <BaseEdge path={data?.path ?? ''} markerEnd={markerEnd} style={style} interactionWidth={0} />
  ),
};
/** Links run over open boxes, and under closed ones. */
const LINK_LAYER = 100;
const HANDLES = [
  { type: 'target', position: Position.Top, x: 0, y: 0 },
  { type: 'source', position: Position.Bottom, x: 0, y: 0 },
] satisfies Node['handles'];
const MARGIN = 32;

export function Canvas({
  view,
  subject,
  actions,
}: {
  view: CodeView;
  subject?: string;
  actions: Actions;
}): ReactNode {
  const { boxes, links, columns, chosenLinks, details } = view;
  const layout = useMemo(() => layOut({ boxes, links, columns }), [boxes, links, columns]);
  const chosen = details?.id;
  const { nodes, edges } = useMemo(() => {
    const strong = columns ? links.filter(({ from, to }) => from === chosen || to === chosen) : chosenLinks;
    const tones = new Map<string, string>();
    for (const { from, to } of strong) tones.set(from, 'user').set(to, 'used');
    const toneOf = ({ box: { id, parent }, isOpen }: Placed): string => {
      if (id === chosen) return 'chosen';
      const isInChosen = chosen !== undefined && parent?.startsWith(chosen);
      return tones.get(id) ?? (strong.length > 0 && !isOpen && !isInChosen && !columns ? 'faded' : '');
    };
    const at = ({ x, y, width, height }: Rectangle) => ({ position: { x, y }, width, height }) as const;
    const nodes = [
      ...layout.titles.map((title): TitleNode => ({
        id: `title:${title.x}`,
        type: 'title',
        ...at(title),
        data: title,
      })),
      ...boxes
        .flatMap(({ id }) => layout.placed.get(id) ?? [])
        .map((placed): BoxNode => ({
          id: placed.box.id,
          type: 'box',
          ...at(placed),
          handles: HANDLES,
          zIndex: placed.isOpen ? placed.depth : LINK_LAYER + 2,
          data: { placed, tone: toneOf(placed) },
        })),
    ];
    const plain = layout.links.filter(({ from, to }) => from !== chosen && to !== chosen);
    const edges = [...plain, ...strong].flatMap(({ from, to, count, isGuess }, index): LinkEdge[] => {
      const [source, target] = [layout.placed.get(from), layout.placed.get(to)];
      if (!source || !target) return [];
      const isStrong = index >= plain.length;
      const color = !isStrong ? 'var(--wire)' : from === chosen ? 'var(--accent)' : 'var(--good)';
      return [
        {
          id: `${from} > ${to}`,
          type: 'link',
          source: from,
          target: to,
          zIndex: LINK_LAYER + Number(isStrong),
          data: { path: curve(source, target, Boolean(columns)) },
          markerEnd: {
            type: MarkerType.ArrowClosed,
            color,
            markerUnits: 'userSpaceOnUse',
            width: 20,
            height: 20,
          },
          style: {
            stroke: color,
            strokeWidth: Math.min(2.6, 1 + Math.log10(count) / 2),
            strokeDasharray: isGuess ? '4 4' : undefined,
            opacity: isStrong || strong.length === 0 ? 0.85 : 0.3,
          },
        },
      ];
    });
    return { nodes, edges };
  }, [layout, boxes, links, columns, chosenLinks, chosen]);

  return (
    <ActionsContext value={actions}>
      <ReactFlow<Node, Edge>
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        minZoom={0.1}
        panOnScroll
        onlyRenderVisibleElements={nodes.length > 300}
        zoomOnDoubleClick={false}
        nodesDraggable={false}
        nodesFocusable={false}
        nodesConnectable={false}
        edgesFocusable={false}
        elevateNodesOnSelect={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        onPaneClick={() => actions.choose(undefined)}
      >
        <Background gap={20} />
        <Controls showInteractive={false} />
        <Camera layout={layout} subject={columns ? undefined : subject} />
      </ReactFlow>
    </ActionsContext>
  );
}

/** Moves the view when the drawing changes its shape, or the subject is out of sight. */
function Camera({ layout, subject }: { layout: Layout; subject?: string }): ReactNode {
  const flow = useReactFlow();
  const [width, height] = [
    useViewportStore((state) => state.width),
    useViewportStore((state) => state.height),
  ];
  const shape = useMemo(() => [...layout.placed.keys()].join('\n'), [layout]);
  const shown = useRef<string>(undefined);
  const move = useEffectEvent(() => {
    const target = layout.placed.get(subject ?? '');
    const now = flow.getViewport();
    const isInSight = ({ x, y }: Rectangle): boolean => {
      const [left, top] = [x * now.zoom + now.x, y * now.zoom + now.y];
      return left > -100 && left < width - 40 && top > -20 && top < height - 20;
    };
    if (shown.current === shape && (!target || target.isOpen || isInSight(target))) return;
    const whole = boundsOf([...layout.placed.values(), ...layout.titles]);
    const zoomFor = (area: Rectangle): number =>
      Math.min(1, (width - 2 * MARGIN) / area.width, (height - 2 * MARGIN) / area.height);
    // Text must stay readable, so a large drawing is shown from its subject, or its top.
    const area = zoomFor(whole) >= 0.7 ? whole : (target ?? whole);
    const zoom = Math.max(area === whole ? 0.5 : 0.62, Math.min(zoomFor(area), area === whole ? 1 : 0.85));
    const x = width / 2 - (area.x + area.width / 2) * zoom;
    const y = Math.max(MARGIN, (height - area.height * zoom) / 2) - area.y * zoom;
    const isStill = shown.current === undefined || matchMedia('(prefers-reduced-motion)').matches;
    shown.current = shape;
    void flow.setViewport({ x, y, zoom }, { duration: isStill ? 0 : 250, interpolate: 'linear' });
  });
  const isReady = width > 0 && flow.viewportInitialized;
  useEffect(() => void (isReady && move()), [isReady, shape, subject]);
  return null;
}

function boundsOf(areas: Rectangle[]): Rectangle {
  const [x, y] = [Math.min(...areas.map((area) => area.x)), Math.min(...areas.map((area) => area.y))];
  const width = Math.max(...areas.map((area) => area.x + area.width)) - x;
  return { x, y, width, height: Math.max(...areas.map((area) => area.y + area.height)) - y };
}

function BoxView({ data: { placed, tone } }: NodeProps<BoxNode>): ReactNode {
  const actions = useContext(ActionsContext);
  const { box, isOpen } = placed;
  const toggle = (): void => actions?.toggle(box, isOpen);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <div className={`code-box ${box.kind} ${tone} ${isOpen ? 'open' : ''} ${box.isGuess ? 'guess' : ''}`}>
      <Handle type="target" position={Position.Top} />
      <button
        className="code-item"
        title={box.kind === 'more' ? undefined : box.id}
        onClick={box.kind === 'more' ? toggle : () => actions?.choose(box.id)}
        onDoubleClick={box.canOpen ? toggle : () => box.kind !== 'more' && actions?.focus(box.id)}
      >
        <ItemText item={box} />
        {box.change && <ChangeMark change={box.change} />}
        {box.isGuess && <GuessMark />}
      </button>
      {box.canOpen && (
        <button
          className="quiet"
          aria-label={`${isOpen ? 'Collapse' : 'Expand'} ${box.label}`}
          onClick={toggle}
        >
          <Chevron size={15} />
        </button>
      )}
      <Handle type="source" position={Position.Bottom} />
    </div>
  );
}
