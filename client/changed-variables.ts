import { looksSecret } from '../project/secret-variables';
import type { Variables } from '../project/variables';
import type { Workspace } from '../project/workspace';
import { keptShell } from '../storage/kept-shell';
import type { Engine } from './engine';
import type { RunHandle } from './run-handle';
import { firstRunIdOf } from './run-reader';

/** These tell of the terminal, the login or the way Tenuto was started, and differ between any two shells. */
const OF_THE_SESSION = [
  /^(_|PWD|OLDPWD|INIT_CWD|SHLVL|PATH|MANPATH|INFOPATH|LINES|COLUMNS|COLOR.*|DISPLAY|WINDOW.*|STY|GPG_TTY)$/,
  /^(TENUTO|TERM|TMUX|SSH|XDG|XPC|DBUS|WAYLAND|GNOME|KONSOLE|VTE|VSCODE|ITERM|KITTY|WEZTERM|ALACRITTY|GHOSTTY)(_|$)/,
  /^(ZELLIJ|WT|WSL|FNM|ATUIN|STARSHIP|DIRENV|LC|npm)(_|$)|^_|SESSION/,
];

export interface ChangedVariable {
  name: string;
  /** Absent if it was not set. */
  before?: string;
  now?: string;
}

/** Where this shell differs from the one that the run had. Secrets are left out, since a new key is a usual fix. */
export async function changedVariables(
  engine: Engine,
  { environment, settings }: Workspace,
  handle: RunHandle,
): Promise<ChangedVariable[]> {
  const info = await handle.reader.describe();
  const setting = engine.onlySubmits ? undefined : (await handle.resumeState())?.input.setting;
  const own = setting && keptShell(engine.home, { ...setting, spool: firstRunIdOf(info) });
  if (!own) return [];
  return Object.keys({ ...own, ...environment.shell })
    .sort()
    .map((name) => ({ name, before: own[name], now: environment.shell[name] }))
    .filter(({ name, before, now }) => before !== now && !OF_THE_SESSION.some((form) => form.test(name)))
    .filter(
      ({ name, before = '', now = '' }) => ![before, now].some((one) => looksSecret(name, one, settings)),
    );
}

/** `shell`, with these variables as they are in `own`, or unset as they are there. */
export function withOwn(shell: Variables, own: Variables, names: string[]): Variables {
  return Object.fromEntries([
    ...Object.entries(shell).filter(([name]) => !names.includes(name)),
    ...Object.entries(own).filter(([name]) => names.includes(name)),
  ]);
}
