import { BaseEdge, type Edge, EdgeLabelRenderer, type EdgeProps } from '@xyflow/react';
import type { ReactNode } from 'react';
import type { RoutedEdge } from './layout';

const RADIUS = 8;

export function Wire({ data, markerEnd }: EdgeProps<Edge<{ edge: RoutedEdge }>>): ReactNode {
  if (!data) return null;
  const { points, label, loop } = data.edge;
  const [x = 0, y = 0] = points[loop ? 1 : 2] ?? [];
  return (
    <>
      <BaseEdge path={rounded(points)} markerEnd={markerEnd} className={loop ? 'loop' : undefined} />
      {label && label !== 'otherwise' && (
        <EdgeLabelRenderer>
          <span
            className="condition"
            title={label}
            style={{ translate: `calc(${x}px - 50%) ${loop ? y - 10 : y + 9}px` }}
          >
            {label}
          </span>
        </EdgeLabelRenderer>
      )}
    </>
  );
}

function rounded(all: RoutedEdge['points']): string {
  const points = all.filter((point, index) => point.join() !== all[index - 1]?.join());
  const corners = points.map(([x, y], index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? 'L' : 'M'}${x},${y}`;
    const near = (distance: number): number => Math.sign(distance) * Math.min(RADIUS, Math.abs(distance) / 2);
    const towards = ([toX, toY]: [number, number]): string => `${x + near(toX - x)},${y + near(toY - y)}`;
    return `L${towards(before)} Q${x},${y} ${towards(after)}`;
  });
  return corners.join(' ');
}
