import { setTimeout as sleep } from 'node:timers/promises';
import type { Contender, Job } from '../job';
import type { Stage } from '../stage';

/** By their labels, which end in their unit. */
export type Figures = Record<string, number>;

export interface Workload {
  name: string;
  rounds: number;
  /** The contenders take turns, unless they only wait, and so cannot slow each other. */
  together?: boolean;
  measure(contender: Contender, stage: Stage): Promise<Figures>;
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function timeOf(contender: Contender, job: Job, stage: Stage): Promise<number> {
  const folder = stage.folder();
  return seconds(async () => (await contender.start(job, folder)).ended());
}

export async function until(holds: () => boolean): Promise<void> {
  while (!holds()) await sleep(2);
}
