import { join } from 'node:path';
import { readCargo } from './cargo';
import { readGo } from './go';
import { readGradle, readMaven } from './jvm';
import { readNpm } from './npm';
import { readPip, readUv } from './python';
import { PackageSettings, textAt, type Whereabouts } from './settings';

/** It runs no program. A token that is renewed during a run counts from the next command on. */
export function readPackageSettings(where: Whereabouts): PackageSettings {
  const settings = new PackageSettings(where);
  const netrc = textAt(where.shell.NETRC || join(where.home, '.netrc'));
  for (const read of [readNpm, readPip, readUv, readCargo, readGo, readMaven, readGradle])
    read(settings, netrc);
  return settings;
}

/** The package managers' settings files that hold a secret. */
export function settingsWithSecrets(home: string, shell: Whereabouts['shell'], roots: string[]): string[] {
  const { files } = readPackageSettings({ home, shell, secrets: {}, roots, untrusted: [] });
  return files.filter(({ hasSecrets }) => hasSecrets).map(({ path }) => path);
}
