import { nameWithItem } from '../../../display/items';
import type { StepRecord } from '../../../index';
import { isActive } from '../../../protocol/run';

export function timeOf(step: StepRecord, now: number): number {
  return isActive(step) ? Math.max(0, now - Date.parse(step.startedAt)) : step.ms;
}

/** How long any of them was at work. Those that ran side by side count once. */
export function wallTimeOf(steps: StepRecord[], now: number): number {
  let [total, reached] = [0, -Infinity];
  for (const step of steps.toSorted((left, right) => left.startedAt.localeCompare(right.startedAt))) {
    const start = Date.parse(step.startedAt);
    const end = start + timeOf(step, now);
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
}

/** From the step that ended last, back through the one that each waited for. */
export function criticalPath(steps: StepRecord[], now: number): Set<string> {
  const spans = steps.map((step) => ({
    id: step.id,
    start: Date.parse(step.startedAt),
    end: Date.parse(step.startedAt) + timeOf(step, now),
  }));
  const path = new Set<string>();
  let began = Infinity;
  for (const { id, start, end } of spans.sort((left, right) => left.end - right.end).reverse()) {
    if (end > began) continue;
    path.add(id);
    began = start;
  }
  return path;
}

/** The costliest first. All passes and items of a step count as one. */
export function spending(steps: StepRecord[]): { node: string; name: string; usd: number }[] {
  return [...Map.groupBy(steps, ({ node }) => node)]
    .map(([node, all]) => ({
      node,
      name: labelOf({ ...(all[0] as StepRecord), item: undefined }),
      usd: all.reduce((sum, { costUsd }) => sum + costUsd, 0),
    }))
    .filter(({ usd }) => usd > 0)
    .sort((left, right) => right.usd - left.usd);
}

export function labelOf({ name, capture, item }: StepRecord): string {
  return nameWithItem({ name: capture ? `${name} → ${capture}` : name, item });
}
