import { existsSync } from 'node:fs';
import { UsageError } from '../errors';
import { namesFromDotenv, type Variables } from '../variables';
import { settingsFiles } from './files';
import { readLayer } from './read';
import { RUN_SETTINGS } from './schema';

const { type, variable, default: usualUsd } = RUN_SETTINGS.dailyBudget;

/**
 * The daily budget for a project's runs, or `Infinity` if it is off. The user sets it, in the home or the shell. What
 * comes with a repository, which is its `config.yaml` and its `.env`, can only lower it.
 */
export function readDailyBudget(project: string, home: string, variables: Variables): number {
  const [inHome, inProject] = settingsFiles(project, home).map((path) =>
    existsSync(path) ? readLayer(path).dailyBudget : undefined,
  );
  const given = variables[variable] || undefined;
  const [inShell, inDotenv] = namesFromDotenv(variables).includes(variable) ? [undefined, given] : [given];
  const caps = inShell ? [inShell] : [inHome ?? usualUsd, inDotenv ?? inProject ?? 'off'];
  return Math.min(...caps.map(dollarsIn));
}

function dollarsIn(written: unknown): number {
  const { data, error } = type.safeParse(written);
  // The files have been checked.
  if (error) throw new UsageError(`${variable} ${error.issues[0]?.message}`);
  return data === 'off' ? Infinity : data;
}
