import { join, relative } from 'node:path';
import type { Variables } from '../../project/variables';
import { textAt } from './packages/settings';
import { isWithin, realPath } from './paths';
import { isMissingOrEmpty } from './placeholders';
import { type Policy, PROJECT_CONTROLS, userHome } from './policy';
import { ENV_SAMPLE_ENDINGS } from './secrets';

const REMOTE_PREFIXES = ['https://', 'http://', 'ssh://', 'git://', 'git@'];
/** Git reports that it does not know this protocol, by name. */
const NO_PUSH = 'agents-may-not-push://';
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

/**
 * A hidden `.env` looks empty, and `git add -A` must not commit it so: a new one is ignored, and a tracked
 * one is filtered to what the index has. So is a settings file without its tokens. Controls and placeholders are
 * ignored, since `git stash -u` could not remove them.
 */
async function gitInSandbox(policy: Policy): Promise<GitSetting[]> {
  const { cwd, scratch, repository, variables } = policy.site;
  const extended = async (name: string, usersOwn: string | undefined, lines: string[]): Promise<string> => {
    const config = variables.XDG_CONFIG_HOME || join(userHome(variables), '.config');
    const source = realPath(usersOwn ?? join(config, 'git', name));
    const text = [policy.accessTo(source) === 'none' ? '' : textAt(source), ...lines, ''].join('\n');
    return scratch.provide(`git-${name}`, text);
  };
  const top = repository?.root ?? cwd;
  const redacted = policy.settingsWithSecrets
    .filter((path) => isWithin(path, top) && !policy.isOpened(path))
    .map((path) => `/${relative(top, path)}`);
  const ignored = [
    ...redacted,
    ...ENV_FILES,
    ...ENV_SAMPLES.map((pattern) => `!${pattern}`),
    ...[
      ...policy.roots.flatMap((root) => PROJECT_CONTROLS.map((name) => join(root, name))),
      ...policy.controls.filter(isMissingOrEmpty),
      ...(policy.site.limits?.guards ?? []).flatMap(({ path, access }) => (access === 'none' ? path : [])),
    ]
      .filter((path) => isWithin(path, top))
      .map((path) => `/${relative(top, path)}`),
  ];
  const attributes = [
    ...ENV_FILES.map((pattern) => `${pattern} filter=tenuto-hidden`),
    ...ENV_SAMPLES.map((pattern) => `${pattern} !filter`),
    ...redacted.map((pattern) => `${JSON.stringify(pattern)} filter=tenuto-redacted`),
  ];
  return [
    ['core.excludesFile', await extended('ignore', repository?.ignoreFile, ignored)],
    ['core.attributesFile', await extended('attributes', repository?.attributesFile, attributes)],
    ['filter.tenuto-hidden.clean', 'test -s %f && cat || git cat-file blob :%f 2>/dev/null || true'],
    ['filter.tenuto-redacted.clean', 'git cat-file blob :%f 2>/dev/null || cat'],
    // The keys are out of reach.
    ['commit.gpgSign', 'false'],
    ['tag.gpgSign', 'false'],
  ];
}
