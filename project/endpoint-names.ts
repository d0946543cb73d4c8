import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isMap, parseDocument } from 'yaml';
import { findProjectRoot } from './locations';
import { readTextFile } from './text-files';

/** All that the compiler needs of the settings. Validating them would slow `check` down, so a run does that. */
export function endpointNames(cwd: string, home: string): string[] {
  const project = findProjectRoot(cwd);
  const folders = [home, join(project, '.tenuto')];
  return folders
    .map((folder) => join(folder, 'config.yaml'))
    .filter(existsSync)
    .flatMap((path) => {
      const table = parseDocument(readTextFile(path, path)).get('endpoints');
      return isMap(table) ? table.items.map(({ key }) => String(key)) : [];
    });
}
