// The settings of Maven and Gradle.
import { join } from 'node:path';
import { namesIn } from '../../../storage/files';
import { elementsIn, xmlText } from './formats';
import { basic } from './registry';
import { type PackageSettings, PLACEHOLDER, withoutLogins } from './settings';

const SECRET_NAME = 'pass|token|secret|key|credential|auth';
/** A login, the user's proxy, or a property that is named like a secret. */
const CLOSED_ELEMENT = new RegExp(
  `<(servers|proxies|[\\w.-]*(?:${SECRET_NAME})[\\w.-]*)>.*?</\\1>|<!--.*?-->`,
  'gis',
);
/** Any other property may be a secret, whatever its name. */
const GRADLE_OWN = /^(org\.gradle|kotlin|android)\./;
const REPOSITORY_URL = /\b(?:url|setUrl|maven)\b[\s=(]*(?:uri\()?["'](https?:[^"'$]+)["']/g;

export function readMaven(settings: PackageSettings): void {
  const { home, shell } = settings.where;
  const xml = settings.userFile(join(home, '.m2', 'settings.xml'), (text) =>
    withoutLogins(text.replace(CLOSED_ELEMENT, '')),
  );
  const expand = (text: string, lookUp = (name: string): string => shell[name] ?? ''): string =>
    text.replace(/\$\{env\.(\w+)\}/g, (_, name: string) => lookUp(name));
  const secret = (text: string): string => expand(text, (name) => settings.secret(name));
  const loginFor = (id: string): string | undefined => {
    const server = elementsIn(xml, 'server').find((one) => xmlText(one, 'id') === id) ?? '';
    const header = elementsIn(server, 'property').find((one) => xmlText(one, 'name') === 'Authorization');
    const user = expand(xmlText(server, 'username'), (name) => settings.where.secrets[name] ?? '');
    const password = secret(xmlText(server, 'password'));
    return header ? secret(xmlText(header, 'value')) : password ? basic(user, password) : undefined;
  };
  for (const entry of ['mirror', 'repository', 'pluginRepository'].flatMap((name) => elementsIn(xml, name)))
    settings.addRegistry('maven', expand(xmlText(entry, 'url')), loginFor(xmlText(entry, 'id')));
  settings.toAsk.push('mvn');
}

export function gradleHome({ where: { home, shell } }: PackageSettings): string {
  return shell.GRADLE_USER_HOME || join(home, '.gradle');
}

/** The scripts that Gradle runs before each build, which is where a mirror is set. */
export function gradleInitScripts(settings: PackageSettings): string[] {
  const scripts = namesIn(join(gradleHome(settings), 'init.d')).map((name) => join('init.d', name));
  return ['init.gradle', 'init.gradle.kts', ...scripts];
}

export function readGradle(settings: PackageSettings): void {
  const folder = gradleHome(settings);
  settings.userFile(join(folder, 'gradle.properties'), (text) =>
    text
      .split('\n')
      .filter((line) => GRADLE_OWN.test(line) && !new RegExp(SECRET_NAME, 'i').test(line))
      .join('\n'),
  );
  const redact = (text: string): string =>
    withoutLogins(text).replace(/(\bpassword[\s=(]*)("[^"]*"|'[^']*')/g, `$1"${PLACEHOLDER}"`);
  for (const name of gradleInitScripts(settings)) {
    for (const [, url = ''] of settings.userFile(join(folder, name), redact).matchAll(REPOSITORY_URL))
      settings.addRegistry('maven', url);
  }
  settings.toAsk.push('gradle');
}
