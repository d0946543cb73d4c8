import { existsSync } from 'node:fs';
import { isMap, parseDocument } from 'yaml';
import { findProjectRoot } from '../locations';
import { readTextFile } from '../text-files';
import { settingsFiles } from './files';

/** All that the compiler needs of the settings. Validating them would slow `check` down, so a run does that. */
export function endpointNames(cwd: string, home: string): string[] {
  return settingsFiles(findProjectRoot(cwd), home)
    .filter(existsSync)
    .flatMap((path) => {
      const table = parseDocument(readTextFile(path, path)).get('endpoints');
      return isMap(table) ? table.items.map(({ key }) => String(key)) : [];
    });
}
