import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useMemo, useRef } from 'react';
import { cost, duration } from '../../../display/words';
import type { StepRecord } from '../../../index';
import { isOpen } from '../../../protocol/run';
import { withoutBreaks } from '../../../record/breaks';
import { useNow } from '../data/browser';
import type { LiveRun } from '../data/feed';
import { Mark, statusClass } from '../parts/basics';
import { criticalPath, labelOf, spending, timeOf } from './figures';
import { statusOf } from './standing';

const ROW_HEIGHT = 28;
const COSTLIEST_STEPS = 5;

export function Timeline({
  live: { run, steps: recorded },
  select,
}: {
  live: LiveRun;
  select: (step: StepRecord) => void;
}): ReactNode {
  const now = useNow(isOpen(run.status));
  const steps = useMemo(() => withoutBreaks(recorded, run.startedAt), [recorded, run.startedAt]);
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: steps.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const { critical, costliest, start, span } = useMemo(() => {
    const first = steps.reduce((least, { startedAt }) => Math.min(least, Date.parse(startedAt)), Infinity);
    const end = steps.reduce(
      (most, step) => Math.max(most, Date.parse(step.startedAt) + timeOf(step, now)),
      0,
    );
    return {
      critical: criticalPath(steps, now),
      costliest: spending(steps).slice(0, COSTLIEST_STEPS),
      start: first,
      span: Math.max(1, end - first),
    };
  }, [steps, now]);
  const share = (part: number, whole: number): string => `${(100 * part) / whole}%`;
  return (
    <div className="timeline">
      {costliest.length > 0 && <h2>Where the money went</h2>}
      {costliest.map(({ node, name, usd }) => (
        <div key={node} className="lane">
          <span>{name}</span>
          <span className="track">
            <i className="money" style={{ width: share(usd, run.usage.costUsd) }} />
          </span>
          <span className="figures">{cost(usd)}</span>
        </div>
      ))}
      <h2>
        Where the time went <span className="muted">The critical path is solid</span>
      </h2>
      {steps.length === 0 && <p className="muted">No step has started.</p>}
      <div className="lanes" ref={scroller}>
        <div style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start: top }) => {
            const step = steps[index] as StepRecord;
            return (
              <button
                key={step.id}
                className={`lane ${critical.has(step.id) ? 'critical' : ''}`}
                style={{ top }}
                onClick={() => select(step)}
              >
                <span>
                  <Mark status={statusOf(step)} /> {labelOf(step)}{' '}
                  {step.kept && <span className="muted">kept</span>}
                </span>
                <span className="track">
                  <i
                    className={statusClass(statusOf(step))}
                    style={{
                      left: share(Date.parse(step.startedAt) - start, span),
                      width: share(timeOf(step, now), span),
                    }}
                  />
                </span>
                <span className="figures">{duration(timeOf(step, now))}</span>
              </button>
            );
          })}
        </div>
      </div>
    </div>
  );
}
