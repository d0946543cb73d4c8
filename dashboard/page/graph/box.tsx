import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import {
  Bell,
  Bot,
  Braces,
  ChevronsUpDown,
  CircleStop,
  Clock,
  Cog,
  Eraser,
  Inbox,
  type LucideIcon,
  MessageCircleQuestion,
  Plug,
  ShieldCheck,
  SquareTerminal,
  Trophy,
  UserCheck,
  Workflow,
} from 'lucide-react';
import { createContext, type DragEvent, type ReactNode, use, useState } from 'react';
import { cost, duration, latestOf } from '../../../display/words';
import type { Side } from '../../../dsl/edit';
import type { StepRecord } from '../../../index';
import { hasFailed } from '../../../protocol/run';
import { useNow } from '../data/browser';
import { Mark, statusClass } from '../parts/basics';
import { wallTimeOf } from '../run/figures';
import { type Execution, statusOf } from '../run/standing';
import type { PlacedBox } from './layout';

export const ICONS: Partial<Record<PlacedBox['kind'], LucideIcon>> = {
  agent: Bot,
  command: SquareTerminal,
  checkpoint: UserCheck,
  ask: MessageCircleQuestion,
  best: Trophy,
  call: Workflow,
  guard: ShieldCheck,
  mcp: Plug,
  activity: Plug,
  notify: Bell,
  wait: Clock,
  'wait-for': Inbox,
  defer: Eraser,
  value: Braces,
  stop: CircleStop,
  fail: CircleStop,
};

export interface GraphState {
  /** In the order that they started. Absent where nothing is being run. */
  executions?: Execution[];
  /** The node at which the run failed, if that is no step. */
  failedBlock?: string;
  selected?: string;
  select: (node: string | undefined, covers?: string[]) => void;
  fold: (node: string) => void;
  onDrop?: (text: string, side: Side, node: string) => void;
}

export interface Standing {
  ran: Execution[];
  /** The one that gives the box its colour. */
  shown?: Execution;
}

export const GraphContext = createContext<GraphState & { standingOf: (nodes: string[]) => Standing }>({
  select: () => undefined,
  fold: () => undefined,
  standingOf: () => ({ ran: [] }),
});

/** They neither pass nor fail, so no wire is drawn from them by hand. */
const NO_WIRE = new Set<PlacedBox['kind']>(['start', 'end', 'label', 'choice', 'route', 'defer']);

export type BoxNode = Node<{ box: PlacedBox }, 'box'>;

export function BoxView({ data: { box }, isConnectable }: NodeProps<BoxNode>): ReactNode {
  const { executions, failedBlock, selected, select, fold, onDrop, standingOf } = use(GraphContext);
  const [side, setSide] = useState<Side>();
  const { id, kind, shape, name, covers } = box;
  const { ran, shown } = standingOf(covers);
  const status = failedBlock && covers.includes(failedBlock) ? 'failed' : shown && statusOf(shown);
  const dropping = onDrop && {
    onDragOver: (event: DragEvent<HTMLElement>) => (event.preventDefault(), setSide(sideAt(event))),
    onDragLeave: () => setSide(undefined),
    onDrop(event: DragEvent<HTMLElement>) {
      event.stopPropagation();
      setSide(undefined);
      onDrop(event.dataTransfer.getData('text/plain'), sideAt(event), id);
    },
  };
  const look = [
    'box',
    shape,
    status && statusClass(status),
    executions && !status && 'unreached',
    selected === id && 'selected',
    side && `drop-${side}`,
  ];
  return (
    <div className={look.filter(Boolean).join(' ')} {...(shape !== 'dot' && dropping)}>
      <Handle
        type="target"
        position={Position.Top}
        isConnectable={isConnectable && shape !== 'dot'}
        isConnectableStart={false}
      />
      {shape !== 'dot' && (
        <button className="face" title={box.detail ?? name} onClick={() => select(id, covers)}>
          {shape === 'step' ? (
            <StepLabel box={box} ran={ran} shown={shown} status={status} />
          ) : kind === 'choice' ? (
            'if'
          ) : (
            name
          )}
        </button>
      )}
      {kind === 'call' && (
        <button className="fold" aria-label={`Fold or unfold ${name}`} onClick={() => fold(id)}>
          <ChevronsUpDown size={12} />
        </button>
      )}
      <Handle type="source" position={Position.Bottom} isConnectable={isConnectable && !NO_WIRE.has(kind)} />
    </div>
  );
}

function StepLabel({ box, ran, shown, status }: { box: PlacedBox; status?: string } & Standing): ReactNode {
  const now = useNow(shown?.status === 'running' || shown?.status === 'waiting');
  const Icon = ICONS[box.kind] ?? Cog;
  const failures = ran.filter(hasFailed).length;
  const spent = cost(ran.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0));
  const time = shown?.startedAt && duration(wallTimeOf(ran as StepRecord[], now));
  return (
    <>
      <span className="row">
        <Icon size={15} className="muted" />
        <b>{box.name}</b>
        {ran.length > 1 && (
          <span className="count">
            {box.kind === 'call' ? `${ran.length} steps` : `×${ran.length}`}
            {failures > 0 && ` · ${failures} failed`}
          </span>
        )}
        <span className="grow muted capture">{box.capture && `→ ${box.capture}`}</span>
        {status && <Mark status={status} />}
      </span>
      <span className="row muted">
        <span className="grow">
          {[
            shown && (shown.status !== 'passed' || ran.length === 1) && shown.item,
            (shown && latestOf(shown)) || shown?.text || box.detail,
          ]
            .filter(Boolean)
            .join(' · ')}
        </span>
        <span className="figures">{[spent, time].filter(Boolean).join(' · ')}</span>
      </span>
    </>
  );
}

function sideAt({ currentTarget, clientX, clientY }: DragEvent<HTMLElement>): Side {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  if (clientX > left + width * 0.8) return 'beside';
  return clientY < top + height / 3 ? 'before' : 'after';
}
