import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { KEEP_ALIVE } from '../../storage/daemon';
import { Home } from '../../storage/home';
import { type Folder, until, type World } from '../support/world';

/** The entries of the notification log about one run. */
export function logged(world: World, run: string) {
  const file = join(world.tenutoHome, 'notifications.log');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line)).filter((entry) => entry.run === run);
}

/** Puts programs first on the PATH that only write down their arguments. */
export function recording(folder: Folder, ...programs: string[]) {
  const record = `require('fs').appendFileSync(__dirname + '/calls', JSON.stringify(process.argv.slice(2)) + '\\n')`;
  for (const program of programs) {
    folder.write({ [`bin/${program}`]: `#!/usr/bin/env node\n${record}` });
    chmodSync(join(folder.path, 'bin', program), 0o755);
  }
  return {
    folder: folder.withEnv({ PATH: join(folder.path, 'bin') + delimiter + folder.env.PATH }),
    calls: (): string[][] =>
      folder
        .read('bin/calls')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
  };
}

export function workerOf(world: World, project: Folder) {
  const home = new Home(world.tenutoHome);
  return home
    .workerNames()
    .map((name) => home.worker(name))
    .find((one) => one.state()?.project === project.path)!;
}

/** Kills the workers and the server, as a power cut would. */
export async function cutPower(world: World) {
  const home = new Home(world.tenutoHome);
  for (const daemon of [...home.workerNames().map((name) => home.worker(name)), home.server]) {
    // Its watchdog would go with the power too.
    daemon.unmark(KEEP_ALIVE);
    await until(() => {
      const pid = daemon.pid();
      // The server's guard holds the lock a moment longer than the server lives.
      if (pid) spawnSync('/bin/sh', ['-c', `kill -9 ${pid}`]);
      return !daemon.isAlive();
    });
  }
}
