import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Notice } from '../../protocol/notices';
import type { Home } from '../../storage/home';

export function logNotice(home: Home, notice: Notice): Promise<void> {
  return append(home, notice);
}

export function logUndelivered(home: Home, { id, run }: Notice, error: string): Promise<void> {
  return append(home, { id, event: 'undelivered', time: new Date().toISOString(), run, error });
}

function append(home: Home, entry: object): Promise<void> {
  return appendFile(join(home.path, 'notifications.log'), `${JSON.stringify(entry)}\n`, { mode: 0o600 });
}
