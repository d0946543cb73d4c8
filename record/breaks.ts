import type { StepRecord } from '../protocol/run';

/**
 * The steps of a resumed run as if it had gone on at once: those that it kept are moved up to `resumedAt`, with no
 * breaks between them.
 */
export function withoutBreaks(steps: StepRecord[], resumedAt: string): StepRecord[] {
  const starts = new Map<string, string>();
  let reached = Date.parse(resumedAt);
  let breaks = 0;
  const endOf = ({ startedAt, ms }: StepRecord): number => Date.parse(startedAt) + ms;
  for (const step of steps.filter(({ kept }) => kept).sort((left, right) => endOf(right) - endOf(left))) {
    breaks += Math.max(0, reached - endOf(step));
    reached = Math.min(reached, Date.parse(step.startedAt));
    starts.set(step.id, new Date(Date.parse(step.startedAt) + breaks).toISOString());
  }
  return steps.map((step) =>
    step.kept ? { ...step, startedAt: starts.get(step.id) ?? step.startedAt } : step,
  );
}

/** How long the steps that a resumed run has kept took. */
export function keptMs(steps: StepRecord[], resumedAt: string): number {
  const end = Date.parse(resumedAt);
  return withoutBreaks(steps, resumedAt).reduce(
    (most, { startedAt }) => Math.max(most, end - Date.parse(startedAt)),
    0,
  );
}
