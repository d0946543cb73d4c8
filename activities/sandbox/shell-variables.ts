import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Variables } from '../../project/variables';
import { digest } from '../../storage/digest';
import { writeDurably } from '../../storage/files';
import { entryAt, realPath } from './paths';
import { type Policy, PROJECT_CONTROLS, userHome } from './policy';
import { ENV_SAMPLE_ENDINGS } from './secrets';

const REMOTE_PREFIXES = ['https://', 'http://', 'ssh://', 'git://', 'git@'];
/** Git reports that it does not know this protocol, by name. */
const NO_PUSH = 'agents-may-not-push://';
const CACHES = ['npm_config_cache', 'YARN_CACHE_FOLDER', 'PIP_CACHE_DIR', 'UV_CACHE_DIR', 'GOCACHE'];
const ENV_FILES = ['.env', '.env.*', '.envrc'];
const ENV_SAMPLES = ENV_SAMPLE_ENDINGS.map((ending) => `.env*.${ending}`);

type GitSetting = [key: string, value: string];

/** What every command of an agent gets on top of the starter's variables. */
export async function shellVariables(policy: Policy, isSandboxed: boolean): Promise<Variables> {
  const { scratch, repository } = policy.site;
  const git: GitSetting[] = [
    ...REMOTE_PREFIXES.map((prefix): GitSetting => [`url.${NO_PUSH}.pushInsteadOf`, prefix]),
    ...(repository?.pushUrls ?? []).map((url): GitSetting => [`url.${NO_PUSH}.insteadOf`, url]),
    ...(isSandboxed ? await gitInSandbox(policy) : []),
  ];
  return {
    ...(isSandboxed && packageManagers(policy)),
    TENUTO_SCRATCH: scratch.path,
    TMPDIR: scratch.temp,
    GIT_EDITOR: 'true',
    GIT_TERMINAL_PROMPT: '0',
    GIT_CONFIG_COUNT: String(git.length),
    ...Object.fromEntries(
      git.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}

/** Their usual caches are read-only, and `.npmrc` is hidden for its tokens. */
function packageManagers({ site: { scratch, variables } }: Policy): Variables {
  const registry = /^registry\s*=\s*(https?:[^\s@]+)\s*$/m.exec(
    textAt(join(userHome(variables), '.npmrc')),
  )?.[1];
  const isNamed = variables.npm_config_registry ?? variables.NPM_CONFIG_REGISTRY;
  return {
    ...Object.fromEntries(CACHES.map((name) => [name, join(scratch.cache, name.toLowerCase())])),
    ...(registry && !isNamed && { npm_config_registry: registry }),
  };
}

/**
 * A hidden `.env` looks empty, and `git add -A` must not commit it so: a new one is ignored, and a tracked
 * one is filtered to what the index has. The controls are ignored since `git stash -u` could not remove them.
 */
async function gitInSandbox(policy: Policy): Promise<GitSetting[]> {
  const { cwd, project, scratch, repository, variables } = policy.site;
  const extended = async (name: string, usersOwn: string | undefined, lines: string[]): Promise<string> => {
    const config = variables.XDG_CONFIG_HOME || join(userHome(variables), '.config');
    const source = realPath(usersOwn ?? join(config, 'git', name));
    const text = [policy.accessTo(source) === 'none' ? '' : textAt(source), ...lines, ''].join('\n');
    const path = join(scratch.provided, `git-${name}-${digest(text, 12)}`);
    if (!existsSync(path)) await writeDurably(path, text);
    return path;
  };
  const ignored = [
    ...ENV_FILES,
    ...ENV_SAMPLES.map((pattern) => `!${pattern}`),
    ...[cwd, project].flatMap((root) =>
      PROJECT_CONTROLS.map((name) => `/${relative(repository?.root ?? cwd, join(root, name))}`),
    ),
  ];
  const attributes = [
    ...ENV_FILES.map((pattern) => `${pattern} filter=tenuto-hidden`),
    ...ENV_SAMPLES.map((pattern) => `${pattern} !filter`),
  ];
  return [
    ['core.excludesFile', await extended('ignore', repository?.ignoreFile, ignored)],
    ['core.attributesFile', await extended('attributes', repository?.attributesFile, attributes)],
    ['filter.tenuto-hidden.clean', 'test -s %f && cat || git cat-file blob :%f 2>/dev/null || true'],
    // The keys are out of reach.
    ['commit.gpgSign', 'false'],
    ['tag.gpgSign', 'false'],
  ];
}

function textAt(path: string): string {
  return entryAt(realPath(path))?.isFile() ? readFileSync(path, 'utf8') : '';
}
