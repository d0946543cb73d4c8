import { readdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { PathRules } from '../../activities/limits/paths';
import { ancestorsOf, isWithin, realPath } from '../../activities/sandbox/paths';
import { Policy, userHome } from '../../activities/sandbox/policy';
import { trustedVariables } from '../../activities/sandbox/program';
import { UsageError } from '../../project/errors';
import { readClaudeSettings } from '../../project/limits/claude-settings';
import { Places } from '../../project/limits/places';
import type { Variables } from '../../project/variables';
import { lastingHome } from '../../storage/ephemeral';
import { Git } from '../../storage/git/git';
import type { Home } from '../../storage/home';
import { gitFolderIn, repositoryAt, type Site } from './store/listing';
import { nameOf } from './store/names';

/** Where a run works. */
export interface Where {
  cwd: string;
  project: string;
  home: Home;
  variables: Variables;
  isInWorktree?: boolean;
}

/** What takes a process to find out, and holds for a whole run. */
export type Place = Pick<Site, 'root' | 'PATH' | 'excludesFile'>;

/** A step can change all of its repository, so that is what a snapshot holds. With none, it is the working folder. */
export async function placeOf(where: Where): Promise<Place> {
  const variables = trustedVariables({ context: where, variables: where.variables });
  const { PATH = '', XDG_CONFIG_HOME } = variables;
  const home = userHome(variables);
  const cwd = realPath(where.cwd);
  const top = [cwd, ...ancestorsOf(cwd)].find(gitFolderIn);
  const [root, [setting] = []] = await Promise.all([
    top && top !== cwd && !isWithin(home, top) ? unlessIgnored(top, cwd, PATH) : cwd,
    // Without git, the first snapshot says so.
    new Git(cwd, variables).settings('^core\\.excludesfile$', '--path').then(
      (all) => all.slice(-1),
      () => [],
    ),
  ]);
  const usual = join(XDG_CONFIG_HOME || join(home, '.config'), 'git', 'ignore');
  return { root, PATH, excludesFile: setting ? resolve(root, setting[1]) : usual };
}

async function unlessIgnored(top: string, cwd: string, PATH: string): Promise<string> {
  const asked = repositoryAt(top, PATH, ['check-ignore', '--quiet', '--', `./${relative(top, cwd)}`]);
  return (await asked.catch(() => undefined))?.code === 1 ? top : cwd;
}

/** Asked anew for each snapshot, since a package manager's file may gain a token. */
export function siteOf(where: Where, place: Place): Site {
  const { cwd, project, home, variables } = where;
  const { root } = place;
  const policy = new Policy({
    cwd: realPath(cwd),
    project: realPath(project),
    tenutoHome: lastingHome(home.path),
    scratch: home.scratch('none'),
    readOnly: false,
    variables,
    // What the settings open to agents is a secret still.
    allow: { read: [], write: [] },
  });
  const namesOf = (paths: string[]): string[] =>
    [...new Set(paths)]
      .filter((path) => path !== root && isWithin(path, root))
      .map((path) => nameOf(relative(root, path)));
  const hidden = policy.rules.filter(({ access }) => access === 'none').map(({ path }) => path);
  return {
    ...place,
    hidden: namesOf([...hidden, ...programFolders(userHome(variables), root)]),
    placeholders: namesOf(policy.controls),
    denied: denialsFor(where),
  };
}

/** Nothing if the settings cannot be read, which stops an agent but no command. */
function denialsFor({ cwd, project, variables, isInWorktree = false }: Where): Site['denied'] {
  const workplace = { cwd, project, variables, isInWorktree };
  try {
    const places = new Places(workplace);
    const { all } = new PathRules(readClaudeSettings(places).deny, places);
    const rules = all.flatMap(({ rule, use }) => (use === 'read' ? rule : []));
    return { rules, workplace: { ...workplace, variables: { HOME: places.home } } };
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** Other programs keep their secrets and caches there, and change them all the time. */
function programFolders(home: string, root: string): string[] {
  if (!isWithin(home, root)) return [];
  return readdirSync(home)
    .filter((name) => name.startsWith('.') || name === 'Library')
    .map((name) => join(home, name));
}
