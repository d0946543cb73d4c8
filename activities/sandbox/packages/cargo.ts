import { join } from 'node:path';
import { z } from 'zod';
import { tomlIn } from './formats';
import { type PackageSettings, PLACEHOLDER, withoutLogins } from './settings';

const CargoSettings = z.object({
  registries: z
    .record(z.string(), z.object({ index: z.string().optional(), token: z.string().optional() }))
    .default({}),
  source: z
    .record(z.string(), z.object({ registry: z.string().optional(), 'replace-with': z.string().optional() }))
    .default({}),
  http: z.object({ cainfo: z.string().optional() }).optional(),
});

export function cargoHome({ where: { home, shell } }: PackageSettings): string {
  return shell.CARGO_HOME || join(home, '.cargo');
}

export function readCargo(settings: PackageSettings): void {
  const { shell } = settings.where;
  const files = ['config', 'config.toml', 'credentials', 'credentials.toml'].flatMap(
    (name) => tomlIn(settings.userFile(join(cargoHome(settings), name), redact), CargoSettings) ?? [],
  );
  const inFiles = files
    .flatMap(({ registries }) => Object.entries(registries))
    .map(([name, entry]) => ({
      prefix: `CARGO_REGISTRIES_${name.toUpperCase().replaceAll('-', '_')}`,
      ...entry,
    }));
  const inShell = Object.keys(shell).flatMap(
    (name) => /^(CARGO_REGISTRIES_\w+)_INDEX$/.exec(name)?.[1] ?? [],
  );
  for (const prefix of new Set([...inFiles.map((entry) => entry.prefix), ...inShell])) {
    const inFile = (key: 'index' | 'token'): string | undefined =>
      inFiles.findLast((entry) => entry.prefix === prefix && entry[key])?.[key];
    const index = settings.variable(`${prefix}_INDEX`) || inFile('index');
    const token = settings.secret(`${prefix}_TOKEN`) || inFile('token');
    if (token) settings.variables[`${prefix}_TOKEN`] = PLACEHOLDER;
    if (index) settings.addRegistry('cargo', withoutProtocol(index), token);
  }
  for (const { source, http } of files) {
    for (const { registry = '' } of Object.values(source))
      settings.addRegistry('cargo', withoutProtocol(registry));
    settings.addAuthority(http?.cainfo);
  }
  settings.addAuthority(shell.CARGO_HTTP_CAINFO);
  if (!files.some(({ source }) => source['crates-io']?.['replace-with'])) settings.toAsk.push('cargo');
  settings.projectFiles('.cargo/config.toml', redact);
}

function withoutProtocol(index: string): string {
  return index.replace(/^sparse\+/, '');
}

function redact(text: string): string {
  return withoutLogins(text)
    .replace(/(\b(?:token|secret-key)\s*=\s*)("[^"]*"|'[^']*')/g, `$1"${PLACEHOLDER}"`)
    .replace(/^proxy\s*=.*\n?/gm, '');
}
