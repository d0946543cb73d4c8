import { join } from 'node:path';
import type { Hook } from '../../dsl/compiled-flow';
import type { Places } from '../../project/limits/places';
import { shellWord } from '../../protocol/shell';
import { entryAt, realPath } from '../sandbox/paths';
import { hookFolder, isScript, USER_SCRIPTS } from './hook-files';

const IN_PROJECT =
  /\$(?:(?:CLAUDE_PROJECT_DIR|PWD)|\{(?:CLAUDE_PROJECT_DIR|PWD)(?::-[^}]*)?\}|\(pwd\))(?="?\/\.claude\/)/g;
const IN_TOP = /\$\(git rev-parse --show-toplevel\)(?="?\/\.claude\/)/g;
const RELATIVE = /(?<=^|[\s"'=;&|(])(?:\.\/)?\.claude(?:\/[\w./-]*)?(?![\w./-])/g;
const BEFORE_FOLDER = /(\bcd|--(project|directory|prefix))[\s="']+$/;
const IN_HOME = /(?:~|\$HOME|\$\{HOME\})("?)\/\.claude\/([\w.-]+)/g;

/**
 * Points a hook at scripts that it can reach in the sandbox. In a worktree, `$CLAUDE_PROJECT_DIR` is the worktree, whose
 * files the hook is to judge. A script under `.claude/` still comes from the user's checkout, since the worktree's copy
 * may be missing or changed.
 */
function hookCommand({ handler, folder }: Hook, places: Places): Hook['handler'] {
  const { top, checkout, home } = places;
  const project = folder ?? places.project;
  const { command, args } = handler;
  if (command === undefined) return handler;
  if (top === checkout) return args ? handler : { ...handler, command: withoutLinks(command, home) };
  // Any other such word may be a pattern that the hook looks for.
  const isRun = (path: string, before: string): boolean =>
    isScript(join(project, path)) ||
    (BEFORE_FOLDER.test(before) && entryAt(join(project, path)) !== undefined);
  if (args) {
    const [program = '', ...rest] = [command, ...args].map((word, index, words) =>
      /^(\.\/)?\.claude(\/|$)/.test(word) && isRun(word, `${words[index - 1]} `)
        ? join(project, word)
        : word.replace(IN_PROJECT, () => project),
    );
    return { ...handler, command: program, args: rest };
  }
  const changed = command
    .replace(RELATIVE, (path, offset: number) => {
      const before = command.slice(0, offset);
      return isRun(path, before) ? `${asOneWord('${TENUTO_CHECKOUT}', before)}/${path}` : path;
    })
    .replace(IN_PROJECT, () => '${TENUTO_CHECKOUT}')
    .replace(IN_TOP, () => '${TENUTO_TOP}');
  const start =
    changed === command
      ? ''
      : `export TENUTO_CHECKOUT=${shellWord(project)} TENUTO_TOP=${shellWord(checkout)}; `;
  return { ...handler, command: start + withoutLinks(changed, home) };
}

/** Quotes a variable to suit the quotes that are open after `before`. */
function asOneWord(variable: string, before: string): string {
  const open = /["']/.exec(before.replace(/\\.|'[^']*'|"(\\.|[^"\\])*"|(["'].*)/gs, '$2'))?.[0];
  return open === '"' ? variable : `${open ?? ''}"${variable}"${open ?? ''}`;
}

/** The hook as one shell command, which runs in its own folder wherever it is started. */
export function hookScript(hook: Hook, places: Places): string {
  const folder = hookFolder(hook, places);
  const { command = '', args } = hookCommand(hook, places);
  const filled = (word: string): string => shellWord(word.replaceAll('${CLAUDE_PROJECT_DIR}', () => folder));
  const script = args ? `exec ${[command, ...args].map(filled).join(' ')}` : command;
  return `cd ${shellWord(folder)} || exit 127; export CLAUDE_PROJECT_DIR=${shellWord(folder)}; ${script}`;
}

/** A link from Claude Code's folder into the user's dotfiles is hidden with it, and no mount can bring it back. */
function withoutLinks(command: string, home: string): string {
  return command.replace(IN_HOME, (written, quote: string, name: string) => {
    const path = join(home, '.claude', name);
    const real = realPath(path);
    return USER_SCRIPTS.test(name) && real !== path && /^[\w./-]+$/.test(real) ? real + quote : written;
  });
}
