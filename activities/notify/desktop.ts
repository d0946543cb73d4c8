import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findProgram } from '../../storage/find-program';
import type { Variables } from '../../project/variables';
import type { Notice } from '../../protocol/notices';
import { oneLine } from '../../protocol/text';
import { DeliveryError, type Service } from './service';
import { asEntities, textOf } from './text';

const LIMIT = 1000;
const TIMEOUT_MS = 15_000;

interface Desktop {
  program: string;
  isThere(variables: Variables): boolean;
  args(notice: Notice): string[];
}

const MAC: Desktop = {
  program: 'osascript',
  isThere: () => true,
  // The texts are arguments of the script, and never part of it.
  args: (notice) => [
    ...['-e', 'on run argv', '-e', 'display notification (item 2 of argv) with title (item 1 of argv)'],
    ...['-e', 'end run', '--', notice.title, textOf({ ...notice, title: '' }, LIMIT)],
  ],
};

const FREEDESKTOP: Desktop = {
  program: 'notify-send',
  isThere: ({ DISPLAY, WAYLAND_DISPLAY }) => Boolean(DISPLAY || WAYLAND_DISPLAY),
  // The desktop reads markup in the body, and notify-send reads backslashes there.
  args: (notice) => [
    ...['--app-name=Tenuto', '--', notice.title],
    textOf({ ...notice, title: '' }, LIMIT, (text) => asEntities(text).replaceAll('\\', '\\\\')),
  ],
};

export const desktop: Service = (settings, variables) => {
  const system = process.platform === 'darwin' ? MAC : FREEDESKTOP;
  const isWanted = settings.desktop ?? system.isThere(variables);
  const program = isWanted && findProgram(system.program, variables);
  if (!program) return undefined;
  return async (notice) => {
    const options = { env: variables, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' as const };
    await promisify(execFile)(program, system.args(notice), options).catch(({ stderr = '' }) => {
      // After a reboot, the desktop is there only once its user has logged in.
      throw new DeliveryError(`${system.program} failed`, {
        passing: true,
        detail: oneLine(`${stderr}`, 300),
      });
    });
  };
};
