import { join } from 'node:path';
import type { AgentProgram } from '../../dsl/programs';
import type { Variables } from '../../project/variables';
import type { ActivityContext } from '../context';
import { realPath } from '../sandbox/paths';
import { userHome } from '../sandbox/policy';

const USUAL_FOLDERS: Record<AgentProgram, (home: string, variables: Variables) => string> = {
  claude: (home, { CLAUDE_CONFIG_DIR }) => CLAUDE_CONFIG_DIR || join(home, '.claude'),
  codex: (home, { CODEX_HOME }) => CODEX_HOME || join(home, '.codex'),
  gemini: (home, { GEMINI_CLI_HOME }) => join(GEMINI_CLI_HOME || home, '.gemini'),
  qwen: (home, { QWEN_HOME }) => QWEN_HOME || join(home, '.qwen'),
  opencode: (home, { XDG_DATA_HOME }) => join(XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode'),
};

/** Where a program keeps its login and conversations when the user runs it. */
export function usualFolder(name: AgentProgram, variables: Variables): string {
  return realPath(USUAL_FOLDERS[name](userHome(variables), variables));
}

/**
 * What a program has in place of its usual folder, such as `~/.codex`. All steps of a run share it, also after a
 * resume. Agents can write there, so whoever reads it must expect links and pipes.
 */
export function stateFolder(activity: ActivityContext, name: AgentProgram): string {
  const { home, context, settings, variables } = activity;
  if (settings.sandbox === 'off') return usualFolder(name, variables);
  const { programs } = home.scratch(context.scratch ?? context.spool);
  return USUAL_FOLDERS[name](join(realPath(programs), name), {});
}
