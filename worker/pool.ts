import { join, relative, sep } from 'node:path';
import type { WorkerContext } from '../activities/context';
import { readEnvironment } from '../project/variables';
import { CLAIM_ACTIVITY } from '../protocol/pool';
import type { StepContext } from '../protocol/step';

type Place = Pick<StepContext, 'project' | 'cwd'>;

/** The parts of an activity's input that name folders. */
interface Input {
  context?: StepContext;
  setting?: Place;
}

/** The activities for a pool's shared queue, and for this worker's own. */
export function poolActivities(
  worker: WorkerContext,
  id: string,
  activities: object,
): { shared: object; own: object } {
  const adapted = (isHolder: boolean): object =>
    Object.fromEntries(
      Object.entries(activities as Record<string, (input: Input) => Promise<unknown>>).map(
        ([name, activity]) => [
          name,
          async (input: Input) => {
            if (input.setting) return activity({ ...input, setting: moved(worker, input.setting) });
            if (!input.context) return activity(input);
            const context = moved(worker, input.context);
            if (isHolder) await adopt(worker, context);
            return activity({ ...input, context });
          },
        ],
      ),
    );
  return { shared: { ...adapted(false), [CLAIM_ACTIVITY]: () => Promise.resolve(id) }, own: adapted(true) };
}

/** Each machine has the project at a path of its own. A run keeps its place within it. */
function moved<T extends Place>({ project }: WorkerContext, place: T): T {
  const within = relative(place.project, place.cwd);
  const isOutside = within.split(sep)[0] === '..';
  return { ...place, project, cwd: isOutside ? place.cwd : join(project, within) };
}

/** A run from elsewhere gets this worker's variables. Saving them also has upkeep tidy up if it is terminated. */
async function adopt(
  { home, project, name: worker }: WorkerContext,
  { environment, cwd, run }: StepContext,
): Promise<void> {
  if (home.environments.load(environment)) return;
  // The run has started already, so upkeep need not allow it time for that.
  const owner = { run, worker, savedAt: 0 };
  await home.environments.save(environment, { ...readEnvironment(project, cwd, process.env), owner });
}
