import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { digest } from '../../../storage/digest';
import { namesIn } from '../../../storage/files';
import { DIST } from '../../../storage/package';
import type { Spool } from '../../../storage/spool';
import { entryAt } from '../paths';

const MAIN = join(DIST, 'activities', 'sandbox', 'packages', 'hard-links-main.js');

/**
 * pnpm and uv install by hard links to the user's cache, so a command that wrote to an installed file would change it
 * for every project. This gives the project its own copies, and looks again after each install.
 */
export async function copyHardLinks(
  roots: string[],
  run: Spool,
  confine: (argv: string[]) => Promise<string[]>,
): Promise<void> {
  const folders = roots.flatMap(installFolders).filter((folder) => entryAt(folder)?.isDirectory());
  if (folders.length === 0) return;
  const state = folders.map((folder) => `${folder} ${entryAt(folder)?.mtimeMs}`).join('\n');
  await run
    .part('registries')
    .part(`links-${digest(state, 16)}`)
    .once(async () => {
      const [program = '', ...args] = await confine([process.execPath, MAIN, ...folders]);
      await promisify(execFile)(program, args, { env: {} });
      return true;
    });
}

function installFolders(root: string): string[] {
  const lib = join(root, '.venv', 'lib');
  const pythons = entryAt(lib)?.isDirectory() ? namesIn(lib) : [];
  return [
    join(root, 'node_modules', '.pnpm'),
    ...pythons.map((python) => join(lib, python, 'site-packages')),
  ];
}
