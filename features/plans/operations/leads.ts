import { askerIn } from '../../search/lookups/askers';
import { lookUp } from '../../search/lookups/process';
import { placeOf } from '../../search/lookups/text';
import type { TaskContext } from './context';

const LEADS = 8;
const TIMEOUT_MS = 30_000;

/** Where a search finds the task's words. By text, so that a plan downloads no model. A task can do without them. */
export async function leadsFor({ activity, plan, task }: TaskContext): Promise<string[]> {
  const input = { query: `${task.title} ${task.prompt}`, mode: 'text', limit: 2 * LEADS } as const;
  try {
    const { hits } = await lookUp('search', input, askerIn(activity), TIMEOUT_MS);
    // The plan itself has all of those words.
    const inCode = hits.filter(({ path }) => !path.startsWith(`plans/${plan.name}/`));
    return inCode.slice(0, LEADS).map(placeOf);
  } catch (error) {
    activity.step.append('stderr', `Going on without a search of the code: ${(error as Error).message}\n`);
    return [];
  }
}
