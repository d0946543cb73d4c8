import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { lastingHome, makeEphemeralHome } from '../../../storage/ephemeral';
import { Home } from '../../../storage/home';
import { Lock } from '../../../storage/lock';
import { DIST } from '../../../storage/package';

const KEEPER = join(DIST, 'features', 'events', 'ci', 'keeper-main.js');

/** It is held for as long as the home's keeper lives. */
export const KEEPER_LOCK = 'keeper.lock';

/**
 * Gives `work` a new home. Before anything runs there, a keeper process starts, and takes the home down when its input
 * ends. The input also ends if this process is killed, so there is one way out for every case.
 */
export async function withEphemeralHome<T>(usual: Home, work: (home: string) => Promise<T>): Promise<T> {
  const path = makeEphemeralHome(lastingHome(usual.path));
  const keeper = await Lock.during(join(path, KEEPER_LOCK), ({ fd }) =>
    Promise.resolve(
      spawn(process.execPath, [KEEPER, path], { detached: true, stdio: ['pipe', 'ignore', 'inherit', fd] }),
    ),
  );
  const ended = once(keeper, 'exit');
  try {
    // Any free ports will do. The usual ones stay free for the user's own server.
    const program = usual.server.state()?.program ?? '';
    await new Home(path).server.saveState({ program, port: 0, uiPort: 0 });
    return await work(path);
  } finally {
    keeper.stdin?.destroy();
    await ended;
  }
}
