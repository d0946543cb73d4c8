import type { Engine } from '../../client/engine';
import { unlessMissing } from '../../client/missing';
import { type Description, firstRunIdOf } from '../../client/run-reader';
import { runSpoolOf } from '../../protocol/step';
import type { Period, Work } from './store/log';

/** A run that was terminated has its jobs ended and its last snapshot taken by its worker's upkeep, within seconds. */
export const LATE_MS = 60_000;

/** Nothing if it has been forgotten, or belongs to another cluster. */
export function describeRun(engine: Engine, id: string): Promise<Description | undefined> {
  return engine.call(({ workflow }) => workflow.getHandle(id).describe().catch(unlessMissing));
}

/** The time by which the run that did some work had ended. Infinite while it is open. */
export async function endOfRun(engine: Engine, { run, spool }: Work): Promise<number> {
  const info = await describeRun(engine, run);
  if (!info) return Date.now();
  const { startTime, closeTime, status } = info;
  if (firstRunIdOf(info) !== runSpoolOf(spool)) return startTime.getTime();
  return (closeTime?.getTime() ?? Infinity) + (status.name === 'TERMINATED' ? LATE_MS : 0);
}

/** Work whose end was never logged would otherwise overlap with all that came after it. */
export async function withoutEndedWork(
  engine: Engine,
  periods: Period[],
  isOwn: (work: Work) => boolean,
): Promise<Period[]> {
  const ends = new Map<string, number>();
  for (const work of periods.flatMap(({ works }) => works).reverse()) {
    const spool = runSpoolOf(work.spool);
    if (!isOwn(work) && !ends.has(spool)) ends.set(spool, await endOfRun(engine, work));
  }
  return periods.map((period) => ({
    ...period,
    works: period.works.filter(
      ({ spool }) => (ends.get(runSpoolOf(spool)) ?? Infinity) >= (period.from?.at ?? 0),
    ),
  }));
}
