import { join } from 'node:path';
import type { Hook } from '../../dsl/compiled-flow';
import type { Places } from '../../project/limits/places';
import { shellWord } from '../../protocol/shell';
import { namesIn } from '../../storage/files';
import { realPath } from '../sandbox/paths';
import { type Rule, rulesFor } from '../sandbox/rules';

const IN_PROJECT = /\$(?:CLAUDE_PROJECT_DIR|\{CLAUDE_PROJECT_DIR(?::-[^}]*)?\})(?="?\/\.claude\/)/g;
const IN_HOME = /(?:~|\$HOME|\$\{HOME\})("?)\/\.claude\/([\w.-]+)/g;
const SCRIPTS = /^(hooks|scripts|bin|.*\.(sh|py|[cm]?js|ts))$/;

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
  const moved = (text: string, to: string): string =>
    top === checkout ? text : text.replace(IN_PROJECT, () => to);
  if (args)
    return { ...handler, command: moved(command, project), args: args.map((word) => moved(word, project)) };
  const changed = moved(command, '${TENUTO_CHECKOUT}');
  const start = changed === command ? '' : `export TENUTO_CHECKOUT=${shellWord(project)}; `;
  return { ...handler, command: start + withoutLinks(changed, home) };
}

/** Where it runs: the folder in which its author would have started Claude Code. */
function hookFolder({ folder }: Hook, places: Places): string {
  return places.copy(folder ?? places.project);
}

/** The hook as one shell command, which runs in its own folder wherever it is started. */
export function hookScript(hook: Hook, places: Places): string {
  const folder = hookFolder(hook, places);
  const { command = '', args } = hookCommand(hook, places);
  const filled = (word: string): string => shellWord(word.replaceAll('${CLAUDE_PROJECT_DIR}', () => folder));
  const script = args ? `exec ${[command, ...args].map(filled).join(' ')}` : command;
  return `cd ${shellWord(folder)} || exit 127; export CLAUDE_PROJECT_DIR=${shellWord(folder)}; ${script}`;
}

/** The sandbox hides Claude Code's folder, where the user's own hooks have their scripts. */
export function userScripts({ config }: Places): Rule[] {
  const paths = namesIn(config)
    .filter((name) => SCRIPTS.test(name))
    .map((name) => join(config, name));
  return rulesFor(
    'read',
    paths.filter((path) => realPath(path) === path),
  );
}

/** A link from that folder into the user's dotfiles is hidden with it, and no mount can bring it back. */
function withoutLinks(command: string, home: string): string {
  return command.replace(IN_HOME, (written, quote: string, name: string) => {
    const path = join(home, '.claude', name);
    const real = realPath(path);
    return SCRIPTS.test(name) && real !== path && /^[\w./-]+$/.test(real) ? real + quote : written;
  });
}
