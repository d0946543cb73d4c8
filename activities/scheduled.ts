import { UsageError } from '../project/errors';
import { defaultRunner } from '../project/runners';
import { readSettings } from '../project/settings';
import { readEnvironment, variablesOf } from '../project/variables';
import type { RunSetting } from '../protocol/schemas';
import type { Host } from './context';

/**
 * Gives a scheduled run a setting of its own: the shell's variables that its schedule saved, with today's
 * `.env` and settings. The run removes its copy when it ends, and the schedule's stays.
 */
export async function prepareScheduled(
  { home, worker }: Host,
  { run, key, setting }: { run: string; key: string; setting: RunSetting },
): Promise<RunSetting> {
  const { project, cwd } = setting;
  const shell = home.environments.load(setting.environment)?.shell ?? process.env;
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
