import { join } from 'node:path';
import { lastingHome } from '../../storage/ephemeral';

/** The later one wins. */
export function settingsFiles(project: string, home: string): string[] {
  return [join(lastingHome(home), 'config.yaml'), join(project, '.tenuto', 'config.yaml')];
}
