import { join } from 'node:path';
import { assignmentsIn, netrcLogin } from './formats';
import type { PackageSettings } from './settings';

export function readGo(settings: PackageSettings, netrc: string): void {
  const { home, shell } = settings.where;
  const files = [
    join(home, 'Library', 'Application Support', 'go', 'env'),
    join(settings.configHome, 'go', 'env'),
    shell.GOENV,
  ];
  const values = new Map(files.flatMap((path) => assignmentsIn(settings.userFile(path))));
  for (const url of (settings.variable('GOPROXY') || (values.get('GOPROXY') ?? '')).split(/[,|]/))
    settings.addRegistry('go', url, netrcLogin(netrc, url));
  settings.toAsk.push('go');
}
