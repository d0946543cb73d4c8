import { Panel, useReactFlow, useViewportStore } from '@xyflow/react';
import { Crosshair } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { PlacedBox } from './layout';

const MARGIN = 24;
const GLIDE_MS = 300;

interface Props {
  box: PlacedBox;
  isFollowing: boolean;
  follow?: () => void;
}

/** Keeps a box in view. Once the person has moved the graph, it only offers to. */
export function Follow({ box: { x, y, width, height }, isFollowing, follow }: Props): ReactNode {
  const { getViewport, setCenter, viewportInitialized } = useReactFlow();
  const frameWidth = useViewportStore((state) => state.width);
  const frameHeight = useViewportStore((state) => state.height);
  useEffect(() => {
    if (!isFollowing || !viewportInitialized) return;
    const { zoom, ...shift } = getViewport();
    const fits = (start: number, size: number, by: number, room: number): boolean =>
      start * zoom + by >= MARGIN && (start + size) * zoom + by <= room - MARGIN;
    const fitsAcross = fits(x, width, shift.x, frameWidth);
    if (fitsAcross && fits(y, height, shift.y, frameHeight)) return;
    const centre = fitsAcross ? (frameWidth / 2 - shift.x) / zoom : x + width / 2;
    void setCenter(centre, y + height / 2, { zoom, duration: GLIDE_MS, interpolate: 'linear' });
  }, [
    isFollowing,
    viewportInitialized,
    x,
    y,
    width,
    height,
    frameWidth,
    frameHeight,
    getViewport,
    setCenter,
  ]);
  return (
    !isFollowing && (
      <Panel position="top-right">
        <button onClick={follow}>
          <Crosshair size={14} /> Follow the work
        </button>
      </Panel>
    )
  );
}
