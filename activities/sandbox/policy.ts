import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import type { Variables } from '../../project/variables';
import type { Scratch } from '../../storage/scratch';
import { entryAt, isWithin, realPath } from './paths';
import type { Repository } from './repository';
import { type Access, accessTo, inOrder, type Rule, rulesFor } from './rules';
import { credentialPaths, isEnvFile } from './secrets';

/** In a project's root or a working folder, these tell Tenuto and agent programs what to run. */
export const PROJECT_CONTROLS = ['.tenuto', '.claude', '.mcp.json'];
/** These matter when the working folder is the user's home. */
const HOME_CONTROLS = [
  '.gitconfig',
  '.config/git',
  '.profile',
  '.bash_profile',
  '.bashrc',
  '.zshenv',
  '.zshrc',
];
const READABLE_IN_CLAUDE = ['agents', 'commands', 'plugins', 'skills', 'workflows'];

export interface Site {
  cwd: string;
  project: string;
  tenutoHome: string;
  scratch: Scratch;
  repository?: Repository;
  readOnly: boolean;
  variables: Variables;
}

export function userHome({ HOME }: Variables): string {
  return realPath(HOME || homedir());
}

/** `.js.flow` files belong to the type checker of that name. */
export function isFlowFile(path: string): boolean {
  return /(?<!\.[cm]?jsx?)\.flow$/i.test(path);
}

/** What one agent may read and write. The file tools and the sandbox of its commands both go by this. */
export class Policy {
  readonly rules: Rule[];
  /** Paths in its writable folders that it may neither change nor create, with their links unresolved. */
  readonly controls: string[];
  /** Where flows are found by name. They may hold the project's own code too. */
  readonly flowFolders: string[];

  constructor(readonly site: Site) {
    const { cwd, project, tenutoHome, scratch, repository, readOnly, variables } = site;
    const home = userHome(variables);
    const roots = [...new Set([cwd, project])];
    const dotenvs = roots
      .map((root) => realPath(join(root, '.env')))
      .filter((path) => entryAt(path)?.isFile());
    const hidden = [tenutoHome, ...credentialPaths(home, variables), ...dotenvs].map((path) =>
      realPath(path),
    );
    const grounds = inOrder([
      ...rulesFor('none', hidden),
      ...rulesFor(
        'read',
        READABLE_IN_CLAUDE.map((name) => join(realPath(join(home, '.claude')), name)),
      ),
      // A worktree may lie in a hidden folder.
      ...rulesFor(
        'read',
        repository && repository.root !== cwd && isWithin(cwd, repository.root) ? [repository.root] : [],
      ),
      ...rulesFor(readOnly ? 'read' : 'write', [cwd, ...(repository?.folders ?? [])]),
      ...rulesFor('write', [scratch.path]),
      ...rulesFor('read', [scratch.provided]),
    ]);
    const isWritable = (path: string): boolean => accessTo(path, grounds) === 'write';

    const flowFolders = roots.map((root) => join(root, 'workflows'));
    this.controls = [
      ...roots.flatMap((root) => PROJECT_CONTROLS.map((name) => join(root, name))),
      ...HOME_CONTROLS.map((name) => join(home, name)),
      ...flowFolders.filter((path) => entryAt(path)?.isSymbolicLink()),
      // A repository that git could not tell about is left alone altogether.
      ...(repository ? [repository.hooks, ...repository.controls] : [join(cwd, '.git')].filter(entryAt)),
    ].filter((path) => isWritable(path) || isWritable(realPath(path)));
    this.flowFolders = flowFolders.filter(isWritable);
    const fixed = this.controls.map((path) => realPath(path)).filter(isWritable);
    this.rules = inOrder([...grounds, ...rulesFor('read', fixed)]);
  }

  /** For a real path. Beyond the rules, it goes by names, which a sandbox on Linux cannot. */
  accessTo(path: string): Access {
    if (isEnvFile(path) && !entryAt(path)?.isDirectory()) return 'none';
    // Seen from the worker, these hold its own variables and descriptors.
    if (['/proc', '/sys', '/dev/fd'].some((folder) => isWithin(path, folder))) return 'none';
    const access = accessTo(path, this.rules);
    if (access !== 'write' || isWithin(path, this.site.scratch.path)) return access;
    const isGit = path.toLowerCase().split(sep).includes('.git');
    const isFlow =
      isFlowFile(path) &&
      (existsSync(path) || this.flowFolders.some((folder) => isWithin(path, realPath(folder))));
    return isGit || isFlow ? 'read' : 'write';
  }
}
