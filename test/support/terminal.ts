import { spawn } from '@lydell/node-pty';
import { Terminal } from '@xterm/headless';
import { CLI, type Folder, until } from './world';

export const KEYS = { enter: '\r', down: '\x1b[B', ctrlC: '\x03' };

/** The built CLI on a real pseudo-terminal of 80 by 24, read through a terminal emulator. */
export function onTerminal(folder: Folder, ...args: string[]) {
  const size = { cols: 80, rows: 24 };
  const emulator = new Terminal({ ...size, allowProposedApi: true });
  const env = { ...folder.env, TERM: 'xterm-256color' };
  const child = spawn(process.execPath, [CLI, ...args], { ...size, cwd: folder.path, env });
  let raw = '';
  child.onData((data) => {
    raw += data;
    emulator.write(data);
  });
  const exited = new Promise<number>((resolve) =>
    child.onExit(({ exitCode }) => emulator.write('', () => resolve(exitCode))),
  );

  /** With the scrollback. */
  function screen() {
    const { active } = emulator.buffer;
    const lines = Array.from({ length: active.length }, (_, row) =>
      active.getLine(row)!.translateToString(true),
    );
    return lines.join('\n').trimEnd();
  }

  return {
    emulator,
    exited,
    screen,
    raw: () => raw,
    close: () => child.kill('SIGHUP'),
    kill: () => child.kill('SIGKILL'),
    /** Waits until the screen shows `text`, then types `keys`. */
    async when(text: string | RegExp, keys = '') {
      await until(() => (typeof text === 'string' ? screen().includes(text) : text.test(screen()))).catch(
        () => {
          child.kill('SIGKILL');
          throw new Error(`never showed ${text}:\n${screen()}`);
        },
      );
      child.write(keys);
    },
  };
}
