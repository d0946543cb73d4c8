import { join } from 'node:path';

/** The later one wins. */
export function settingsFiles(project: string, home: string): string[] {
  return [join(home, 'config.yaml'), join(project, '.tenuto', 'config.yaml')];
}
