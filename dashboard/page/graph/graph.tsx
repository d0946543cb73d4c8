import { Background, Controls, type Edge, MarkerType, Position, ReactFlow } from '@xyflow/react';
import { type ReactNode, useMemo, useState } from 'react';
import type { Drawing } from '../../shapes';
import { placesIn, telling } from '../run/standing';
import { type BoxNode, BoxView, GraphContext, type GraphState, type Standing } from './box';
import { Follow } from './follow';
import { layOut } from './layout';
import { Wire } from './wire';

const NODE_TYPES = { box: BoxView };
const EDGE_TYPES = { wire: Wire };
const MARGIN = 28;
/** Below this zoom, a box's border is too thin to see. */
const FAR = 0.2;

interface Props extends Omit<GraphState, 'fold'> {
  drawing: Drawing;
  /** The node to keep in view, until the person moves the graph or chooses a step. */
  focus?: string;
  onConnect?: (from: string, to: string) => void;
}

export function Graph({ drawing, focus, onConnect, ...state }: Props): ReactNode {
  const [unfolded, setUnfolded] = useState(new Set<string>());
  const [frame, setFrame] = useState<HTMLElement | null>(null);
  const [isFollowing, setFollowing] = useState(true);
  const [isFar, setFar] = useState(false);
  const layout = useMemo(() => layOut(drawing, unfolded), [drawing, unfolded]);
  // With sizes and handles given, a box that is out of view is never rendered.
  const nodes = useMemo(
    () =>
      layout.boxes.map((box): BoxNode => {
        const { id, x, y, width, height } = box;
        const handles = [
          { type: 'target', position: Position.Top, x: width / 2, y: 0 },
          { type: 'source', position: Position.Bottom, x: width / 2, y: height },
        ] satisfies BoxNode['handles'];
        // Fit view leaves out a box that has not been measured.
        const size = { width, height, measured: { width, height } };
        return { id, type: 'box', position: { x, y }, ...size, handles, data: { box } };
      }),
    [layout],
  );
  const edges = useMemo(
    () =>
      layout.edges.map((edge, index): Edge => ({
        id: String(index),
        type: 'wire',
        source: edge.from,
        target: edge.to,
        data: { edge },
        markerEnd: edge.loop ? { type: MarkerType.ArrowClosed, color: '#8b8fa3' } : undefined,
      })),
    [layout],
  );
  const places = useMemo(() => placesIn(drawing.body), [drawing]);
  const standingOf = (nodes: string[]): Standing => {
    const wanted = new Set(nodes);
    const ran = state.executions?.filter(({ node }) => wanted.has(node)) ?? [];
    return { ran, shown: telling(ran, places) };
  };
  const focused = layout.boxes.find(
    ({ shape, covers }) => shape === 'step' && focus && covers.includes(focus),
  );
  const edited = onConnect && layout.boxes.find(({ id }) => id === state.selected);
  const select: GraphState['select'] = (node, covers) => {
    if (node) setFollowing(false);
    state.select(node, covers);
  };
  const fold = (id: string): void =>
    setUnfolded(new Set(unfolded.has(id) ? [...unfolded].filter((one) => one !== id) : [...unfolded, id]));

  const firstView = ({ clientWidth, clientHeight }: HTMLElement): { x: number; y: number; zoom: number } => {
    const zoom = Math.min(1, Math.max(0.6, (clientWidth - 2 * MARGIN) / layout.width));
    const y = focused?.y ?? 0;
    return { x: clientWidth / 2, y: Math.min(MARGIN, clientHeight - 5 * MARGIN - y * zoom), zoom };
  };
  return (
    <div className={isFar ? 'graph far' : 'graph'} ref={setFrame} onWheelCapture={() => setFollowing(false)}>
      {frame && (
        <GraphContext value={{ ...state, select, fold, standingOf }}>
          <ReactFlow
            nodes={nodes}
            edges={edges}
            nodeTypes={NODE_TYPES}
            edgeTypes={EDGE_TYPES}
            defaultViewport={firstView(frame)}
            minZoom={0.005}
            panOnScroll
            onlyRenderVisibleElements
            zoomOnDoubleClick={false}
            nodesDraggable={false}
            nodesFocusable={false}
            edgesFocusable={false}
            deleteKeyCode={null}
            panActivationKeyCode={null}
            nodesConnectable={onConnect !== undefined}
            onConnectEnd={({ target }, { fromNode }) => {
              // The whole box takes a connection, not only its handle.
              const to = (target as Element).closest<HTMLElement>('.react-flow__node')?.dataset.id;
              if (fromNode && to && to !== fromNode.id) onConnect?.(fromNode.id, to);
            }}
            onMove={(byPerson, { zoom }) => {
              if (byPerson) setFollowing(false);
              setFar(zoom < FAR);
            }}
            onPaneClick={() => state.select(undefined)}
          >
            <Background gap={20} />
            <Controls showInteractive={false} fitViewOptions={{ maxZoom: 1 }} />
            {focused && <Follow box={focused} isFollowing={isFollowing} follow={() => setFollowing(true)} />}
            {edited && <Follow key={edited.id} box={edited} isFollowing />}
          </ReactFlow>
        </GraphContext>
      )}
    </div>
  );
}
