import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { claudeFolder } from '../../project/limits/places';
import { isFlowFile } from '../../project/locations';
import type { Settings } from '../../project/settings/schema';
import type { Variables } from '../../project/variables';
import type { Scratch } from '../../storage/scratch';
import { monorepoRoot } from './monorepo';
import { settingsWithSecrets } from './packages/read';
import { absolute, entryAt, isWithin, realPath, realPathFinder } from './paths';
import type { Repository } from './repository';
import { type Access, accessTo, inOrder, type Rule, rulesFor } from './rules';
import { credentialPaths, isEnvFile } from './secrets';

/** In a project's root or a working folder, these tell Tenuto and agent programs what to run. */
export const PROJECT_CONTROLS = [
  ...['.tenuto', '.claude', '.mcp.json', '.agents', '.codex', '.gemini', '.qwen'],
  ...['.opencode', 'opencode.json', 'opencode.jsonc'],
];
/** These matter when the working folder is the user's home. */
const HOME_CONTROLS = [
  '.gitconfig',
  '.config/git',
  '.profile',
  '.bash_profile',
  '.bashrc',
  '.zshenv',
  '.zshrc',
  '.ssh',
  '.claude.json',
  '.config/opencode',
  '.cache/opencode',
  '.local/share/opencode',
  ...['.npmrc', '.netrc', '.pip', '.cargo', '.m2', '.gradle'],
  ...['.config/pip', '.config/uv', '.config/pnpm', '.config/go'],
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
  allow: Pick<Settings['allow'], 'read' | 'write'>;
  /** Set in a worktree that Tenuto made: the folder that it was made from. */
  origin?: string;
  limits?: FileLimits;
}

/** What the user's permission rules close, beyond the policy. */
export interface FileLimits {
  /** The part that a sandbox can enforce. */
  guards: Rule[];
  /** Paths inside hidden guards that get back what the policy gives them, up to this access. */
  openings: Rule[];
  accessTo(path: string): Access;
  /** Whether a search from `root` leaves out this file, which only a person may open. */
  isSkipped(path: string, root: string): boolean;
}

export function userHome({ HOME }: Variables): string {
  return realPath(HOME || homedir());
}

/** What one agent may read and write. The file tools and the sandbox of its commands both go by this. */
export class Policy {
  readonly rules: Rule[];
  /** Paths in its writable folders that it may neither change nor create, with their links unresolved. */
  readonly controls: string[];
  /** Where flows are found by name. They may hold the project's own code too. */
  readonly flowFolders: string[];
  /** The folders that hold controls: the working folder, the project, and the others that it may write in. */
  readonly roots: string[];
  /** Package managers' files. A command sees them without their tokens. */
  readonly settingsWithSecrets: string[];
  /** Commands may write there, to install and build. The file tools keep to the working folder. */
  private readonly monorepo?: string;
  private readonly readable: string[];
  private readonly writable: string[];

  constructor(readonly site: Site) {
    const { cwd, project, tenutoHome, scratch, repository, readOnly, variables, allow } = site;
    const real = realPathFinder();
    const home = userHome(variables);
    this.readable = allowedPaths(allow.read, site);
    this.writable = allowedPaths(allow.write, site);
    this.monorepo = monorepoRoot(cwd, repository?.root ?? project, home);
    const workFolders = [cwd, ...(this.monorepo ? [this.monorepo] : []), ...this.writable];
    const roots = (this.roots = [...new Set([...workFolders, project])]);
    const dotenvs = roots.map((root) => real(join(root, '.env'))).filter((path) => entryAt(path)?.isFile());
    this.settingsWithSecrets = settingsWithSecrets(home, variables, roots);
    const hidden = [tenutoHome, ...credentialPaths(home, variables), ...dotenvs, ...this.settingsWithSecrets]
      .map(real)
      .filter((path) => !this.isOpened(path));
    const opened = this.readable.filter((path) => !workFolders.includes(path));
    const grounds = inOrder([
      ...rulesFor('none', hidden),
      ...rulesFor(
        'read',
        READABLE_IN_CLAUDE.map((name) => join(real(claudeFolder(variables)), name)),
      ),
      // A worktree may lie in a hidden folder.
      ...rulesFor(
        'read',
        repository && !workFolders.includes(repository.root) && isWithin(cwd, repository.root)
          ? [repository.root]
          : [],
      ),
      ...rulesFor('read', opened),
      ...rulesFor(readOnly ? 'read' : 'write', [...workFolders, ...(repository?.folders ?? [])]),
      ...rulesFor('write', [scratch.path]),
      ...rulesFor('read', [scratch.provided]),
    ]);
    const isWritable = (path: string): boolean => accessTo(path, grounds) === 'write';

    const flowFolders = roots.map((root) => join(root, 'workflows'));
    // A repository that git could not tell about is left alone altogether.
    const unknown = [
      ...(repository ? [] : [cwd]),
      ...this.writable.filter((path) => path !== repository?.root),
    ];
    // A hidden folder that is not there yet has no mount to keep an agent from making it.
    const isExposed = (path: string): boolean =>
      isWritable(path) || isWritable(real(path)) || (!entryAt(path) && isWritable(dirname(path)));
    this.controls = [
      ...roots.flatMap((root) => PROJECT_CONTROLS.map((name) => join(root, name))),
      ...HOME_CONTROLS.map((name) => join(home, name)),
      ...flowFolders.filter((path) => entryAt(path)?.isSymbolicLink()),
      ...(repository
        ? [repository.hooks, ...repository.controls, ...(cwd === repository.root ? [] : [join(cwd, '.git')])]
        : []),
      ...unknown.map((folder) => join(folder, '.git')).filter(entryAt),
    ].filter(isExposed);
    this.flowFolders = flowFolders.filter(isWritable);
    const fixed = this.controls.map(real).filter(isWritable);
    const guards = (site.limits?.guards ?? []).filter(
      ({ path, access }) => !this.isOpened(path) && (access === 'none' || isWritable(path)),
    );
    const unhidden = inOrder([
      ...grounds,
      ...rulesFor('read', fixed),
      ...guards.filter(({ access }) => access === 'read'),
    ]);
    const openings = (site.limits?.openings ?? []).flatMap(({ path, access }): Rule[] => {
      const usual = accessTo(path, unhidden);
      return usual === 'none' ? [] : [{ path, access: usual === 'write' ? access : usual }];
    });
    this.rules = inOrder([...unhidden, ...guards, ...openings]);
  }

  /** Whether the settings name this very path. Naming a folder does not show the secrets below it. */
  isOpened(path: string): boolean {
    return this.readable.includes(path) || this.writable.includes(path);
  }

  /** For the file tools, and a real path. Beyond the rules, it goes by names, which a sandbox on Linux cannot. */
  accessTo(path: string): Access {
    const { cwd, scratch } = this.site;
    if (isEnvFile(path) && !entryAt(path)?.isDirectory() && !this.isOpened(path)) return 'none';
    // Seen from the worker, these hold its own variables and descriptors.
    if (['/proc', '/sys', '/dev/fd'].some((folder) => isWithin(path, folder))) return 'none';
    const access = accessTo(path, this.rules);
    const limit = isWithin(path, scratch.path) ? undefined : this.site.limits?.accessTo(path);
    if (limit === 'none' || (limit === 'read' && access === 'write')) return limit;
    if (access !== 'write' || isWithin(path, scratch.path)) return access;
    if (![cwd, ...this.writable].some((folder) => isWithin(path, folder))) return 'read';
    const isGit = path.toLowerCase().split(sep).includes('.git');
    const isFlow =
      isFlowFile(path) &&
      (existsSync(path) || this.flowFolders.some((folder) => isWithin(path, realPath(folder))));
    return isGit || isFlow ? 'read' : 'write';
  }
}

/**
 * The real paths that `allow.read` or `allow.write` name. In a worktree, a path of the project means the worktree's
 * copy. Nothing opens Tenuto's own home.
 */
function allowedPaths(entries: string[], { cwd, project, origin, tenutoHome, variables }: Site): string[] {
  const own = origin ? resolve(cwd, relative(realPath(origin), project)) : project;
  return entries.flatMap((entry) => {
    const path = absolute(entry, project, userHome(variables));
    const isInProject = isWithin(path, project);
    const real = realPath(isInProject ? join(own, relative(project, path)) : path);
    // An agent can make a link in the project, and must not choose by that what is opened.
    if (isInProject) return isWithin(real, own) ? real : [];
    return isWithin(real, realPath(tenutoHome)) ? [] : real;
  });
}
