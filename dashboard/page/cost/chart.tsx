import { type ReactNode, useState } from 'react';
import { type CostReport, groupBy } from '../../../features/cost/rows';
import { addDays, startOf } from '../../../protocol/days';
import { dollars } from '../../../protocol/usage';
import type { Series, Split } from './series';

const DATES_SHOWN = 4;
const TICK_FORMAT = {
  minimumFractionDigits: 2,
  maximumFractionDigits: 6,
  trailingZeroDisplay: 'stripIfInteger',
} as const;

interface Bar {
  day: string;
  usd: number;
  /** By colour. */
  parts: Map<string, number>;
}

/** A bar for each day, in the colours of what it was spent on. */
export function DayChart({
  report,
  split,
  series,
}: {
  report: CostReport;
  split: Split;
  series: Series[];
}): ReactNode {
  const [pointedAt, pointAt] = useState<string>();
  const bars = barsOf(report, split, series);
  const ticks = ticksUpTo(Math.max(...bars.map(({ usd }) => usd)));
  const top = ticks.at(-1) ?? 1;
  const share = (usd: number): string => `${(Math.max(0, usd) / top) * 100}%`;
  const { budgetUsd } = report.today;
  const shown = bars.find(({ day }) => day === pointedAt) ?? bars.at(-1);
  const colours = [...new Set(series.map(({ colour }) => colour))];
  const labelOf = (colour: string): string => {
    const [only, ...more] = series.filter((one) => one.colour === colour);
    return more.length > 0 ? `${more.length + 1} others` : (only?.label ?? '');
  };
  const dateEvery = Math.ceil(bars.length / DATES_SHOWN);
  return (
    <figure className="card day-chart" aria-label="Cost by day">
      <div
        className="plot"
        onPointerLeave={({ pointerType }) => pointerType === 'mouse' && pointAt(undefined)}
      >
        {ticks.map((usd) => (
          <div key={usd} className="tick" style={{ bottom: share(usd) }}>
            <span>${usd.toLocaleString('en-US', TICK_FORMAT)}</span>
          </div>
        ))}
        {bars.map(({ day, usd, parts }, index) => (
          <div
            key={day}
            className={day === pointedAt ? 'day pointed' : 'day'}
            role="img"
            aria-label={`${day}: ${dollars(usd)}`}
            tabIndex={usd > 0 ? 0 : undefined}
            onPointerEnter={() => pointAt(day)}
            onFocus={() => pointAt(day)}
          >
            {colours.map((colour) => (
              <i key={colour} className={colour} style={{ height: share(parts.get(colour) ?? 0) }} />
            ))}
            {(bars.length - 1 - index) % dateEvery === 0 && <time>{dateOf(day)}</time>}
          </div>
        ))}
        {budgetUsd !== null && budgetUsd <= top && (
          <div className="tick budget" style={{ bottom: share(budgetUsd) }}>
            <span>Today's budget</span>
          </div>
        )}
      </div>
      {shown && (
        <figcaption>
          <b>
            {dateOf(shown.day)}: {dollars(shown.usd)}
          </b>
          {colours.map((colour) => (
            <span key={colour} className="row">
              <i className={`swatch ${colour}`} />
              <span className="name">{labelOf(colour)}</span>
              <span className="muted figures">{dollars(shown.parts.get(colour) ?? 0)}</span>
            </span>
          ))}
        </figcaption>
      )}
    </figure>
  );
}

/** Days on which nothing was spent have one too. */
function barsOf({ since, until, rows }: CostReport, split: Split, series: Series[]): Bar[] {
  const bars = new Map<string, Bar>();
  for (let day = since; day <= until; day = addDays(day, 1)) bars.set(day, { day, usd: 0, parts: new Map() });
  const colours = new Map(series.map(({ name, colour }) => [name, colour]));
  for (const row of groupBy(rows, ['day', split])) {
    const bar = bars.get(row.day ?? '');
    const colour = colours.get(row[split] ?? '');
    if (!bar || !colour) continue;
    bar.usd += row.costUsd;
    bar.parts.set(colour, (bar.parts.get(colour) ?? 0) + row.costUsd);
  }
  return [...bars.values()];
}

/** Round amounts from zero, the last of which is at least `usd`. */
function ticksUpTo(usd: number): number[] {
  const least = (usd > 0 ? usd : 1) / 4;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
  return Array.from({ length: Math.ceil((least * 4) / step) + 1 }, (_, index) => index * step);
}

function dateOf(day: string): string {
  return new Date(startOf(day)).toLocaleDateString('en-US', { month: 'short', day: 'numeric' });
}
