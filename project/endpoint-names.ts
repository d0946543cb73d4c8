import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isMap, parseDocument } from 'yaml';
import { findProjectRoot } from './locations';
import { readTextFile } from './text-files';
import { readEnvironment, variablesOf } from './variables';

/** All that the compiler needs of the settings. Validating them would slow `check` down, so a run does that. */
export function endpointNames(cwd: string, home?: string): string[] {
  const project = findProjectRoot(cwd);
  const folders = [home ?? usualHome(project, cwd), join(project, '.tenuto')];
  return folders
    .map((folder) => join(folder, 'config.yaml'))
    .filter(existsSync)
    .flatMap((path) => {
      const table = parseDocument(readTextFile(path, path)).get('endpoints');
      return isMap(table) ? table.items.map(({ key }) => String(key)) : [];
    });
}

function usualHome(project: string, cwd: string): string {
  const { TENUTO_HOME } = variablesOf(readEnvironment(project, cwd, process.env));
  return resolve(cwd, TENUTO_HOME || join(homedir(), '.tenuto'));
}
