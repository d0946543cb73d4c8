import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../project/locations';
import type { AgentSpec, StepContext } from '../protocol/step';

const PROJECT_NOTES = ['CLAUDE.md', 'AGENTS.md'];

export function libraryPrompt(name: string): string {
  return readFileSync(join(PACKAGE_ROOT, 'library', 'agents', `${name}.md`), 'utf8').trim();
}

/** Who the agent is and how a step works. It holds under every runner. */
export function rolePrompt({ base, instructions }: AgentSpec): string {
  return [libraryPrompt(base), instructions, base !== 'judge' && libraryPrompt('step')]
    .filter(Boolean)
    .join('\n\n');
}

/** The first of `CLAUDE.md` and `AGENTS.md` in the project's root, and in the working folder. */
export function projectNotes({ project, cwd }: StepContext): string[] {
  return [...new Set([project, cwd])].flatMap((folder) => {
    const path = PROJECT_NOTES.map((name) => join(folder, name)).find(isNotes);
    return path
      ? [`<project_notes file="${path}">\n${readFileSync(path, 'utf8').trim()}\n</project_notes>`]
      : [];
  });
}

/** An agent may have left a link by that name, to a file that it is not allowed to read. */
function isNotes(path: string): boolean {
  return existsSync(path) && statSync(path).isFile() && /\.md$/i.test(realpathSync(path));
}
