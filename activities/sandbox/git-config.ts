import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Variables } from '../../project/variables';
import { Git } from '../../storage/git/git';
import { entryAt } from './paths';
import type { Policy } from './policy';

// Git saves its settings by way of `config.lock`, which lies where a command can write. So while a person runs
// `git config` or `git push -u`, a command can slip a setting in, and no mount prevents that.

/** One of git's files of settings, as it was before a command. */
export interface GitConfig {
  file: string;
  text: string;
}

type Setting = [key: string, value: string];

const SECTIONS = /^(alias|credential|filter|hook|include|includeif|pager|protocol|tar|url)\./;
const NAMES =
  /(askpass|browser|cmd|command|driver|editor|external|filter|fsmonitor|helper|hook|pack|pager|path|program|proxy|server|templatedir|textconv|tool|vcs|viewer|\.worktree)$/;
const REMOTES = /^(remote\..*\.(push)?url|branch\..*\.(push)?remote|remote\.pushdefault)$/;
/** A remote's name, or another machine. A repository on this one has hooks. */
const HARMLESS_REMOTE = /^(\.|\w[\w-]*|(https?|ssh|git):\/\/.*|[\w.@-]+:[^:/].*)$/;

export function gitConfigsOf({ controls, site }: Policy): GitConfig[] {
  const isConfig = (path: string): boolean =>
    /^(config|config\.worktree|\.gitconfig)$/.test(basename(path)) ||
    site.repository?.includes?.includes(path) === true;
  return controls
    .filter((file) => isConfig(file) && (entryAt(file)?.isFile() ?? true))
    .map((file) => ({ file, text: textOf(file) }));
}

/** Puts back each changed setting that has git run a program. Returns what to tell the user, if there was one. */
export async function undoGitPrograms(
  { file, text }: GitConfig,
  env: Variables,
): Promise<string | undefined> {
  const now = textOf(file);
  if (now === text) return undefined;
  // Git edits a copy, since a command could hold the lock on the file itself.
  const folder = mkdtempSync(join(tmpdir(), 'tenuto-'));
  const copy = join(folder, 'config');
  const git = new Git('/', env);
  const settingsIn = (content: string): Promise<Setting[]> => {
    writeFileSync(copy, content, 'latin1');
    return git.settings('.', '--file', copy);
  };
  try {
    const before = await settingsIn(text);
    const known = new Set(before.map((setting) => setting.join('\n')));
    const added = (await settingsIn(now)).filter((setting) => !known.has(setting.join('\n')));
    const keys = new Set(added.filter(runsProgram).map(([key]) => key));
    if (keys.size === 0) return undefined;
    for (const key of keys) await git.run(['config', '--file', copy, '--unset-all', '--', key]);
    for (const setting of before.filter(([key]) => keys.has(key)))
      await git.run(['config', '--file', copy, '--add', '--', ...setting]);
    if (!entryAt(file)?.isFile()) rmSync(file);
    writeFileSync(file, readFileSync(copy));
    return `${[...keys].join(', ')} changed in ${file} while an agent's command ran. Such a setting runs a program, so the change was undone. If it was yours, make it again afterwards.`;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function runsProgram([key, value]: Setting): boolean {
  if (REMOTES.test(key)) return !HARMLESS_REMOTE.test(value);
  return SECTIONS.test(key) || NAMES.test(key) || (key.endsWith('.update') && value.startsWith('!'));
}

/** Latin-1 keeps every byte. */
function textOf(file: string): string {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'latin1') : '';
}
