import { join } from 'node:path';
import type { Hook } from '../../dsl/compiled-flow';
import type { Places } from '../../project/limits/places';
import { shellWord } from '../../protocol/shell';
import { namesIn } from '../../storage/files';
import { realPath } from '../sandbox/paths';
import { type Rule, rulesFor } from '../sandbox/rules';

const CLAUDE_FOLDER = /\$(?:CLAUDE_PROJECT_DIR|\{CLAUDE_PROJECT_DIR(?::-[^}]*)?\})(?="?\/\.claude\/)/g;
const SCRIPTS = /^(hooks|scripts|bin|.*\.(sh|py|[cm]?js|ts))$/;

/**
 * In a worktree, `$CLAUDE_PROJECT_DIR` is the worktree, whose files the hook is to judge. A script under `.claude/`
 * still comes from the user's checkout, since the worktree's copy may be missing or changed.
 */
export function hookCommand(handler: Hook['handler'], { project, top, checkout }: Places): Hook['handler'] {
  const { command, args } = handler;
  if (top === checkout || command === undefined) return handler;
  const moved = (text: string, to: string): string => text.replace(CLAUDE_FOLDER, () => to);
  if (args) return { ...handler, command: moved(command, project), args: args.map((word) => moved(word, project)) };
  const changed = moved(command, '${TENUTO_CHECKOUT}');
  return changed === command ? handler : { ...handler, command: `export TENUTO_CHECKOUT=${shellWord(project)}; ${changed}` };
}

/** The sandbox hides Claude Code's folder, where the user's own hooks have their scripts. */
export function userScripts({ config }: Places): Rule[] {
  const paths = namesIn(config).filter((name) => SCRIPTS.test(name)).map((name) => join(config, name));
  // A link there is hidden with its folder, and no mount can bring it back.
  return rulesFor('read', paths.filter((path) => realPath(path) === path));
}
