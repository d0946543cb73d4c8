import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { withPathOutside } from '../../../project/sandbox';
import type { Variables } from '../../../project/variables';
import { digest } from '../../../storage/digest';
import type { ActivityContext } from '../../context';
import type { Mount } from '../confinement';
import { targetOf } from '../network/hosts';
import { isWithin, realPath } from '../paths';
import { runSpool } from '../permissions';
import { type Policy, userHome } from '../policy';
import { type Rule, rulesFor } from '../rules';
import { Caches } from './caches';
import { userConfig } from './npm';
import { readPackageSettings } from './read';
import type { Login, PackageRules } from './registry';
import { isOutside, type PackageSettings, withoutLogins } from './settings';
import { AUTHORITY_VARIABLES, SYSTEM_AUTHORITIES, trustProxy } from './trust';

/** What a package manager needs in order to start, and to find the user's settings. */
const FOR_ASKING =
  /^(HOME|XDG_\w+|JAVA_HOME|RUSTUP_HOME|GO(ROOT|ENV|PROXY|SUMDB)|(PNPM|COREPACK|VOLTA)_HOME|PYENV_ROOT|(ASDF|MISE)_(DATA_)?DIR|NPM_CONFIG_(REGISTRY|USERCONFIG|GLOBALCONFIG|PREFIX)|(PNPM_CONFIG|YARN)_REGISTRY)$/i;

/** What makes package managers work in one command's sandbox. */
export interface PackageProvisions {
  variables: Variables;
  rules: Rule[];
  mounts: Mount[];
  network: PackageRules;
  logins: Login[];
}

export async function providePackages(
  activity: ActivityContext,
  policy: Policy,
  given: Variables,
): Promise<PackageProvisions> {
  const { scratch, project, readOnly } = policy.site;
  const settings = readSettings(activity, policy);
  const { shell, untrusted } = settings.where;
  for (const path of [...SYSTEM_AUTHORITIES, ...AUTHORITY_VARIABLES.map((name) => shell[name])])
    settings.addAuthority(path);
  const { registries, logins, toAsk, authorities } = settings;
  const answers = runSpool(activity).file('registries');

  // An agent that only looks must not change what the others install.
  const caches = new Caches(join(scratch.cache, readOnly ? 'look' : 'work'), settings);
  const npmContent = readOnly ? undefined : realPath(activity.home.cache(`npm-${digest(project, 12)}`));
  await caches.prepare(npmContent);
  const pnpm = caches.pnpmStore();

  // Worktrees lie in Tenuto's home.
  const isTenutos = (path: string): boolean =>
    isWithin(path, policy.site.tenutoHome) &&
    !policy.roots.some((root) => isWithin(path, root) && isWithin(root, policy.site.tenutoHome));
  const shown = settings.files.filter(({ path }) => policy.accessTo(path) === 'none' && !isTenutos(path));
  const copies = await Promise.all(
    shown.map(async ({ path, text }): Promise<Mount> => ({
      from: await scratch.provide('settings', text),
      to: path,
      access: 'read',
    })),
  );
  const npmrc = copies.find(({ to }) => to === realPath(userConfig(settings)));

  const secured = logins.filter(({ url }) => url.startsWith('https:')).map(({ url }) => targetOf(url).host);
  const trust =
    secured.length > 0
      ? await trustProxy([...new Set(secured)], authorities, { hidden: answers, shown: scratch.provided })
      : undefined;
  const java = [
    `-Duser.home=${settings.where.home}`,
    `-Djava.io.tmpdir=${scratch.temp}`,
    ...(trust?.javaOptions ?? []),
  ];
  const redacted = Object.entries(settings.variables).filter(
    ([name]) => !activity.settings.allow.env.includes(name),
  );
  return {
    variables: {
      ...caches.variables(),
      ...pnpm.variables,
      ...Object.fromEntries(redacted),
      ...trust?.variables,
      JAVA_TOOL_OPTIONS: [given.JAVA_TOOL_OPTIONS ?? [], java.map((option) => `"${option}"`)]
        .flat()
        .join(' '),
      // Its install script changes git's hooks. Once version 9 has set them up, it gets over being refused.
      ...(!policy.roots.some((root) => existsSync(join(root, '.husky', '_', 'h'))) && { HUSKY: '0' }),
      // macOS cannot show one file in the place of another.
      ...(npmrc && process.platform === 'darwin' && { npm_config_userconfig: npmrc.from }),
    },
    rules: rulesFor('write', [caches.path, ...(npmContent ? [npmContent] : [])]),
    mounts: [...copies, ...pnpm.mounts],
    network: {
      registries,
      toAsk,
      variables: variablesForAsking(shell, untrusted),
      untrusted,
      answers,
      cache: caches.path,
      authorities,
      identity: trust?.identity,
    },
    logins,
  };
}

function readSettings(activity: ActivityContext, policy: Policy): PackageSettings {
  const { site, roots } = policy;
  const home = userHome(activity.variables);
  const around = [site.tenutoHome, site.origin, site.repository?.root].flatMap((path) =>
    path ? realPath(path) : [],
  );
  // The home may be the project or a repository, with agents at work in only one of its folders.
  const untrusted = [...roots, ...around].filter(
    (folder) => !isWithin(home, folder) || folder === site.cwd || policy.isOpened(folder),
  );
  return readPackageSettings({
    home,
    shell: activity.environment.shell,
    secrets: activity.variables,
    roots,
    untrusted,
  });
}

function variablesForAsking(shell: Variables, untrusted: string[]): Variables {
  const kept = Object.entries(shell)
    .filter(([name, value]) => FOR_ASKING.test(name) && (!isAbsolute(value) || isOutside(untrusted, value)))
    .map(([name, value]): [string, string] => [name, withoutLogins(value)]);
  const folders = withPathOutside(untrusted, shell).PATH?.split(delimiter) ?? [];
  return {
    ...Object.fromEntries(kept),
    PATH: folders.filter((folder) => isOutside(untrusted, folder)).join(delimiter),
  };
}
