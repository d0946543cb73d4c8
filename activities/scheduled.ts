import { Context, log } from '@temporalio/activity';
import { UsageError } from '../project/errors';
import { defaultRunner } from '../project/runners';
import { renewTimes } from '../project/schedules/renew';
import { readSettings } from '../project/settings/read';
import { readEnvironment, variablesOf } from '../project/variables';
import { isPool } from '../protocol/pool';
import type { RunSetting } from '../protocol/schemas';
import { fatal, type WorkerContext } from './context';

const RENEWAL_MS = 10_000;

interface UnattendedStart {
  run: string;
  /** The name for the run's own file of variables. */
  key: string;
  setting: RunSetting;
}

/**
 * Gives a scheduled run a setting of its own: the shell's variables that its schedule saved, with today's
 * `.env` and settings. The run removes its copy when it ends, and the schedule's stays.
 */
export async function prepareScheduled(worker: WorkerContext, start: UnattendedStart): Promise<RunSetting> {
  const { home } = worker;
  const { run, setting } = start;
  // The next run tries again, and this one has no need of it.
  await renewScheduleOf(run).catch((error: unknown) => {
    log.warn('Could not check the times of a schedule', { error });
  });
  const saved = home.environments.load(setting.environment);
  // In a pool, the schedule may have been added on another machine.
  if (!saved && !isPool(home.worker(worker.name).state()?.taskQueue ?? '')) {
    throw fatal(
      `${home.environments.pathOf(setting.environment)} has gone missing, and with it this schedule's variables. Add the schedule again`,
    );
  }
  return unattendedSetting(worker, start, saved?.shell ?? process.env);
}

export async function unattendedSetting(
  { home, name: worker }: WorkerContext,
  { run, key, setting }: UnattendedStart,
  shell: NodeJS.ProcessEnv,
): Promise<RunSetting> {
  const { project, cwd } = setting;
  const environment = readEnvironment(project, cwd, shell);
  await home.environments.save(key, { ...environment, owner: { run, worker, savedAt: Date.now() } });
  const variables = variablesOf(environment);
  try {
    const settings = readSettings(project, home.path, variables);
    return {
      ...setting,
      environment: key,
      runner: defaultRunner({ variables, settings }),
      budgetUsd: settings.budget,
    };
  } catch (error) {
    // A step that needs the settings fails over them. By then the run can tell someone.
    if (error instanceof UsageError) return { ...setting, environment: key };
    throw error;
  }
}

/** So that a schedule which nobody looks at gets the right times too. */
function renewScheduleOf(run: string): Promise<void> {
  const { client } = Context.current();
  return client.withDeadline(Date.now() + RENEWAL_MS, async () => {
    const { typedSearchAttributes } = await client.workflow.getHandle(run).describe();
    const id = typedSearchAttributes.get({ name: 'TemporalScheduledById', type: 'KEYWORD' });
    if (id) await renewTimes(client, await client.schedule.getHandle(id).describe());
  });
}
