import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { CLI, Folder, type World } from '../support/world';

/** A project in a shell that has `tenuto` on its PATH. */
export function projectWith(world: World, files: Record<string, string>) {
  const bin = join(world.home, 'bin');
  new Folder(world, bin, {}).write({ tenuto: `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` });
  chmodSync(join(bin, 'tenuto'), 0o755);
  return world.project(files).withEnv({ PATH: bin + delimiter + world.env.PATH });
}
