import { existsSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { UsageError } from '../errors';
import { displayPath, filesIn } from '../folders';
import { readTextFile } from '../text-files';
import type { Workspace } from '../workspace';
import { hasFrontMatter, saveAgent, type SavedAgent, type SaveOptions } from './files';

/** Where a plugin or another project keeps its agents, beside commands and skills that look the same. */
const AGENT_FOLDERS = ['agents', '.claude/agents'];

/** Copies an agent file, or those in a folder, as they are. */
export function importAgents(workspace: Workspace, source: string, options: SaveOptions = {}): SavedAgent[] {
  const path = resolve(workspace.cwd, source);
  if (!existsSync(path)) throw new UsageError(`${source} does not exist`);
  if (!statSync(path).isDirectory()) {
    if (!path.endsWith('.md')) throw new UsageError(`${source} is not an agent file, which ends in .md`);
    return [saveAgent(workspace, basename(path), readTextFile(path, source), options)];
  }
  const folder = AGENT_FOLDERS.map((name) => join(path, name)).find(existsSync) ?? path;
  // All are read first, so that a bad file leaves nothing half imported.
  const files = filesIn(folder, '**/*.md')
    .map((file) => ({ file, text: readTextFile(file, displayPath(file, workspace.cwd)) }))
    .filter(({ text }) => hasFrontMatter(text));
  if (files.length === 0) throw new UsageError(`${source} has no agent file: a .md file with front matter`);
  return files.map(({ file, text }) => saveAgent(workspace, relative(folder, file), text, options));
}
