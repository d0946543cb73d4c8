import { randomUUID } from 'node:crypto';
import {
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn } from '../../storage/files';
import { entryAt, realPath } from '../sandbox/paths';
import { type Rule, rulesFor } from '../sandbox/rules';
import { isEnvFile } from '../sandbox/secrets';
import type { Folder } from './needs/needs';

/**
 * Gives a private folder the user's settings as they are now, and returns the rules for it. Files are copied, since
 * programs rewrite them. Folders are linked, and can only be read.
 */
export function furnish(path: string, usual: string, { settings, namesParent }: Folder): Rule[] {
  mkdirSync(path, { recursive: true });
  if (namesParent) linkNeighbours(path, usual);
  const isSetting = (name: string): boolean => settings?.test(name) ?? false;
  const shown = namesIn(usual).filter(isSetting);
  // One agent must not leave a setting for the next. A program may be using a folder that it made for itself.
  for (const name of namesIn(path).filter((one) => isSetting(one) && !shown.includes(one)))
    if (!entryAt(join(path, name))?.isDirectory()) rmSync(join(path, name), { force: true });

  const rules = shown.flatMap((name) => {
    const [source, target] = [realPath(join(usual, name)), join(path, name)];
    const entry = entryAt(source);
    if (entry?.isDirectory()) putLink(target, source);
    else if (entry?.isFile()) putFile(target, readFileSync(source), entry.mode);
    // On macOS, such a name is hidden unless a rule has it. The user's own file may have secrets for other programs.
    return isEnvFile(name) ? rulesFor('read', [target]) : rulesFor('read', [source]);
  });
  return [...rules, ...rulesFor('write', [path])];
}

export function putFile(path: string, content: Buffer | string, mode = 0o600): void {
  replace(path, (draft) => writeFileSync(draft, content, { flag: 'wx', mode }));
}

function putLink(path: string, target: string): void {
  if (!entryAt(path)?.isSymbolicLink() || readlinkSync(path) !== target)
    replace(path, (draft) => symlinkSync(target, draft));
}

/** An agent may have put anything at `path`, so nothing is written through it. */
function replace(path: string, make: (draft: string) => void): void {
  const draft = join(dirname(dirname(path)), `${randomUUID()}.tmp`);
  make(draft);
  if (entryAt(path)?.isDirectory()) rmSync(path, { recursive: true });
  renameSync(draft, path);
}

/** A variable such as `XDG_DATA_HOME` reaches the program's commands too, and they must still find their own files. */
function linkNeighbours(path: string, usual: string): void {
  for (const name of namesIn(dirname(usual)).filter((one) => one !== basename(path)))
    putLink(join(dirname(path), name), join(dirname(usual), name));
}
