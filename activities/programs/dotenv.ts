import { dirname } from 'node:path';
import { readEnvironment, type Variables } from '../../project/variables';

/** What a program would set if it loaded the `.env` of this folder or one above. HOME's is the person's own. */
export function dotenvNames(folder: string, env: Variables): string[] {
  if (folder === env.HOME || folder === dirname(folder)) return [];
  return [...Object.keys(readEnvironment(folder, folder, {}).dotenv), ...dotenvNames(dirname(folder), env)];
}
