import { existsSync } from 'node:fs';
import { isSlip } from '../../dsl/spelling';
import type { Variables } from '../variables';
import { settingsFiles } from './files';
import { DEPLOYMENT_SETTINGS, NOTIFY_SETTINGS, RUN_SETTINGS } from './schema';
import type { Setting } from './setting';

const KNOWN = [RUN_SETTINGS, NOTIFY_SETTINGS, DEPLOYMENT_SETTINGS]
  .flatMap((table) => Object.values<Setting>(table))
  .flatMap(({ variable }) => variable ?? []);

/** Settings that nothing reads, because their variable or their file is misspelt. */
export function misspeltSettings(project: string, home: string, variables: Variables): string[] {
  const typos = Object.keys(variables).flatMap((name) => {
    const typed = name.toUpperCase();
    const meant = KNOWN.find((known) => known === typed || isSlip(typed, known));
    const isUnread = meant && variables[name] && !variables[meant];
    return isUnread ? `the variable ${name} is not a setting. Did you mean ${meant}?` : [];
  });
  const files = settingsFiles(project, home).flatMap((path) => {
    const other = path.replace(/yaml$/, 'yml');
    return existsSync(other) && !existsSync(path) ? `${other} is not read. Rename it to config.yaml` : [];
  });
  return [...typos, ...files];
}
