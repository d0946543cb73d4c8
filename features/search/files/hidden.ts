import { readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { PathRules } from '../../../activities/limits/paths';
import { folded, isWithin } from '../../../activities/sandbox/paths';
import { Policy, userHome } from '../../../activities/sandbox/policy';
import { isEnvFile } from '../../../activities/sandbox/secrets';
import type { Places } from '../../../project/limits/places';
import { readLimits } from '../../../project/limits/read';
import type { ToolRule } from '../../../project/limits/rules';
import type { Variables } from '../../../project/variables';
import { lastingHome } from '../../../storage/ephemeral';
import { Scratch } from '../../../storage/scratch';

/** The folder that is searched. All paths are real. */
export interface Site {
  root: string;
  /** Whose settings count. It differs from `root` only in a worktree that Tenuto made. */
  project: string;
  homePath: string;
  variables: Variables;
}

/** The sandbox looks into these only where a step works, and a step may work in any folder. */
const MAY_HOLD_TOKENS = /^(\.(npmrc|yarnrc\.yml|netrc|pypirc|git-credentials)|pip\.conf)$/;

/** What the sandbox hides from agents, and what permission rules keep them from reading. */
export class Hidden {
  /** Equal as long as the same files are hidden. */
  readonly key: string;
  /** Files and folders, from the root. */
  readonly paths: string[];
  private readonly isClosed?: (path: string) => boolean;

  /** Throws a `UsageError` if the rules cannot be read. */
  constructor({ root, project, homePath, variables }: Site) {
    const policy = new Policy({
      cwd: root,
      project,
      tenutoHome: lastingHome(homePath),
      scratch: new Scratch(join(homePath, 'scratch', 'none')),
      readOnly: false,
      variables,
      // What the settings open to agents is a secret still.
      allow: { read: [], write: [] },
    });
    const closed = policy.rules.filter(({ access }) => access === 'none').map(({ path }) => path);
    const home = userHome(variables);
    const ofPrograms = isWithin(home, root)
      ? readdirSync(home).filter((name) => /^\.|^Library$/.test(name))
      : [];
    this.paths = [...closed, ...ofPrograms.map((name) => join(home, name))]
      .filter((path) => isWithin(path, root))
      .map((path) => relative(root, path));
    const workplace = { cwd: root, project, variables, isInWorktree: root !== project };
    const { deny, ask, places } = readLimits({ runner: 'anthropic', readOnly: false }, workplace);
    this.isClosed = closedBy([deny, ask], places, root);
    this.key = JSON.stringify([this.paths, deny, ask]);
  }

  has(path: string): boolean {
    const name = folded(`${path}/`);
    return (
      isEnvFile(path) ||
      MAY_HOLD_TOKENS.test(basename(path)) ||
      this.paths.some((hidden) => hidden === '' || name.startsWith(folded(`${hidden}/`))) ||
      this.isClosed?.(path) === true
    );
  }
}

/** Whether one of these lists keeps a path, from `root`, from being read. Nothing if none is about files. */
export function closedBy(
  lists: ToolRule[][],
  places: Places,
  root: string,
): ((path: string) => boolean) | undefined {
  const aboutFiles = lists.map((rules) => new PathRules(rules, places)).filter(({ all }) => all.length > 0);
  if (aboutFiles.length === 0) return undefined;
  return (path) => aboutFiles.some((rules) => rules.at(join(root, path), 'read'));
}
