// The settings of npm, pnpm and Yarn.
import { join } from 'node:path';
import { assignmentsIn } from './formats';
import { asFolder, basic } from './registry';
import { type PackageSettings, withoutLogins } from './settings';

const REGISTRY = /^(@[^:]+:)?registry$/;
const SECRET = /(^|:)(_authToken|_auth|_password)$/i;
/** A line with a token, unless that is only the name of a variable. */
const SECRET_LINE =
  /^(?!.*=\s*["']?\$\{\w+\??\}["']?\s*$).*(_authToken|_auth|_password|\bkey)["']?[ \t]*[= ].*\n?/gim;
/** The sandbox has a proxy of its own, and a helper's output is a token. */
const UNUSABLE_LINE = /^\s*((https?-)?proxy|.*tokenHelper)\s*=.*\n?/gim;
const REFERENCE = /\$\{(\w+)\??\}/g;

type Values = Map<string, string>;

export function readNpm(settings: PackageSettings): void {
  const { home, shell } = settings.where;
  const pnpm = [join(settings.configHome, 'pnpm'), join(home, 'Library', 'Preferences', 'pnpm')];
  const files = [
    shell.npm_config_globalconfig ??
      shell.NPM_CONFIG_GLOBALCONFIG ??
      join(process.execPath, '..', '..', 'etc', 'npmrc'),
    ...pnpm.flatMap((folder) => ['rc', 'auth.ini'].map((name) => join(folder, name))),
    userConfig(settings),
  ].map((path) => settings.userFile(path, (text) => redact(text).replace(UNUSABLE_LINE, '')));
  const expand = (key: string, value: string): string =>
    value.replace(REFERENCE, (_, name: string) =>
      SECRET.test(key) ? settings.secret(name) : (shell[name] ?? ''),
    );
  const values: Values = new Map([
    ...files.flatMap(assignmentsIn).map(([key, value]) => [expand('', key), expand(key, value)] as const),
    ...Object.keys(shell).flatMap((name) => {
      const key = /^p?npm_config_(.+)/i.exec(name)?.[1];
      if (!key) return [];
      const value = SECRET.test(key) ? settings.secret(name) : settings.variable(name);
      return [[key.startsWith('//') ? key : key.toLowerCase(), value] as const];
    }),
  ]);
  const named = [
    ...registriesIn(values),
    settings.variable('YARN_REGISTRY'),
    settings.variable('COREPACK_NPM_REGISTRY'),
  ];
  for (const url of named) settings.addRegistry('npm', url);
  // A token for a host says that it is a registry of the user's, also if only a project names it.
  for (const [url, authorization] of loginsIn(values, named)) settings.addRegistry('npm', url, authorization);
  settings.addAuthority(values.get('cafile'));
  settings.userFile(join(home, '.yarnrc'), redact);
  settings.toAsk.push('npm', 'pnpm', 'yarn');

  // A project's file opens no host and reads no variable. It only gives the tokens that it spells out.
  for (const text of settings.projectFiles('.npmrc', redact)) {
    const own: Values = new Map(assignmentsIn(text).filter(([, value]) => !value.includes('${')));
    for (const url of registriesIn(own)) settings.addLogin(url);
    for (const [url, authorization] of loginsIn(own, [...registriesIn(own), ...named]))
      settings.addLogin(url, authorization);
  }
}

export function userConfig({ where: { home, shell } }: PackageSettings): string {
  return shell.npm_config_userconfig ?? shell.NPM_CONFIG_USERCONFIG ?? join(home, '.npmrc');
}

function redact(text: string): string {
  return withoutLogins(text.replace(SECRET_LINE, ''));
}

function registriesIn(values: Values): string[] {
  return [...values].flatMap(([key, value]) => (REGISTRY.test(key) ? value : []));
}

/** A token's key has no scheme. It goes over plain HTTP only where a registry is named so. */
function loginsIn(values: Values, registries: string[]): [url: string, authorization: string][] {
  const places = new Set([...values.keys()].flatMap((key) => /^(\/\/.+):_\w+$/.exec(key)?.[1] ?? []));
  return [...places].flatMap((place) => {
    const [token, pair, user, password] = ['_authToken', '_auth', 'username', '_password'].map((name) =>
      values.get(`${place}:${name}`),
    );
    const authorization =
      (token && `Bearer ${token}`) ||
      (pair && `Basic ${pair}`) ||
      (user && password && basic(user, Buffer.from(password, 'base64').toString()));
    const isPlain = registries.some((url) =>
      asFolder(withoutLogins(url)).startsWith(asFolder(`http:${place}`)),
    );
    return authorization ? [[`${isPlain ? 'http' : 'https'}:${place}`, authorization]] : [];
  });
}
