// The settings of pip and uv.
import { join } from 'node:path';
import { z } from 'zod';
import { assignmentsIn, netrcLogin, tomlIn } from './formats';
import { basic } from './registry';
import { type PackageSettings, withoutLogins } from './settings';

const PIP_SOURCES = ['index-url', 'extra-index-url', 'find-links'];
const UV_DEFAULTS = ['UV_DEFAULT_INDEX', 'UV_INDEX_URL'];
const UV_EXTRAS = ['UV_INDEX', 'UV_EXTRA_INDEX_URL', 'UV_FIND_LINKS'];

const Sources = z.object({
  'index-url': z.string().optional(),
  'extra-index-url': z.array(z.string()).default([]),
  'find-links': z.array(z.string()).default([]),
});
const UvSettings = Sources.extend({
  index: z
    .array(z.object({ url: z.string(), name: z.string().optional(), default: z.boolean().optional() }))
    .default([]),
  pip: Sources.optional(),
});

interface Index {
  url: string;
  name?: string;
  default?: boolean;
}

export function readPip(settings: PackageSettings, netrc: string): void {
  const { home, shell } = settings.where;
  const folders = [
    '/etc',
    '/etc/xdg/pip',
    join(home, '.pip'),
    join(home, 'Library', 'Application Support', 'pip'),
    join(settings.configHome, 'pip'),
  ];
  const assignments = [...folders.map((folder) => join(folder, 'pip.conf')), shell.PIP_CONFIG_FILE]
    .map((path) => settings.userFile(path, (text) => withoutLogins(text).replace(/^proxy\s*[=:].*\n?/gm, '')))
    .flatMap(assignmentsIn);
  const values = new Map(assignments.map(([key, value]) => [key.replaceAll('_', '-'), value]));
  const valueOf = (key: string): string =>
    settings.variable(`PIP_${key.toUpperCase().replaceAll('-', '_')}`) || (values.get(key) ?? '');
  for (const url of PIP_SOURCES.flatMap((key) => valueOf(key).split(/\s+/)))
    settings.addRegistry('python', url, netrcLogin(netrc, url));
  settings.addAuthority(valueOf('cert'));
  if (!valueOf('index-url')) settings.toAsk.push('pip', 'pip3');
  for (const name of ['pip.conf', '.venv/pip.conf', 'venv/pip.conf']) {
    for (const [, value] of settings.projectFiles(name).flatMap(assignmentsIn)) settings.addLogin(value);
  }
}

export function readUv(settings: PackageSettings, netrc: string): void {
  const files = [
    '/etc/uv/uv.toml',
    join(settings.configHome, 'uv', 'uv.toml'),
    settings.where.shell.UV_CONFIG_FILE,
  ];
  const inVariable = (name: string): Index[] =>
    [...settings.variable(name).matchAll(/(?:([\w.-]+)=)?(\S+)/g)].map(([, label, url = '']) => ({
      url,
      name: label,
      default: UV_DEFAULTS.includes(name),
    }));
  const indexes = [
    ...[...UV_DEFAULTS, ...UV_EXTRAS].flatMap(inVariable),
    ...files.flatMap((path) => indexesIn(settings.userFile(path))),
  ];
  for (const { url, name = '' } of indexes) {
    const prefix = `UV_INDEX_${name.toUpperCase().replace(/\W/g, '_')}`;
    const password = settings.secret(`${prefix}_PASSWORD`);
    const user = settings.where.secrets[`${prefix}_USERNAME`] ?? '';
    settings.addRegistry('python', url, password ? basic(user, password) : netrcLogin(netrc, url));
  }
  if (!indexes.some((index) => index.default)) settings.toAsk.push('uv');
  for (const { url } of settings.projectFiles('uv.toml').flatMap(indexesIn)) settings.addLogin(url);
}

function indexesIn(text: string): Index[] {
  const all = tomlIn(text, UvSettings);
  const older = [all, all?.pip].flatMap((sources) =>
    sources ? [sources['index-url'] ?? [], sources['extra-index-url'], sources['find-links']].flat() : [],
  );
  return [...(all?.index ?? []), ...older.map((url) => ({ url, default: url === all?.['index-url'] }))];
}
