import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync, type Stats } from 'node:fs';

// A file's name need not be UTF-8. So in this feature a name is a string with one character for each byte, as git
// gives it. It leads from the root of the folder, and a last slash makes it a folder's name.

export function nameOf(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function bytesOf(name: string): Buffer {
  return Buffer.from(name, 'latin1');
}

/** For people. */
export function shown(name: string): string {
  const bytes = bytesOf(name);
  if (isUtf8(bytes)) return bytes.toString();
  return name.replace(/[\x80-\xff]/g, (byte) => `\\${byte.charCodeAt(0).toString(8)}`);
}

export function pathOf(root: string, name: string): Buffer {
  return bytesOf(`${nameOf(root)}/${name.replace(/\/$/, '')}`);
}

/** The folders that lead to it, outermost first. */
export function foldersOf(name: string): string[] {
  const folders: string[] = [];
  for (let at = name.indexOf('/'); at >= 0 && at < name.length - 1; at = name.indexOf('/', at + 1))
    folders.push(name.slice(0, at + 1));
  return folders;
}

/** Whether it is one of `names`, or lies in one. */
export function isCovered(name: string, names: Set<string>): boolean {
  return names.size > 0 && (names.has(name) || foldersOf(name).some((folder) => names.has(folder)));
}

/** Of the entry itself. Nothing if there is none, and it throws if that cannot be told. */
export function statsOf(root: string, name: string): Stats | undefined {
  try {
    return lstatSync(pathOf(root, name), { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Equal for the names that some file system takes for one. */
export function foldedName(name: string): string {
  return shown(name).normalize().toLowerCase();
}

/** A file system that ignores case finds `a` where there is `A`. Only a folder's listing tells them apart. */
export class Spellings {
  private readonly listings = new Map<string, Set<string> | undefined>();

  constructor(private readonly root: string) {}

  /** False if there is no entry with exactly this name. */
  has(name: string): boolean {
    return [...foldersOf(name), name].every((entry) => {
      const folder = foldersOf(entry).at(-1) ?? '';
      if (!this.listings.has(folder)) this.listings.set(folder, this.list(folder));
      return this.listings.get(folder)?.has(entry.slice(folder.length).replace(/\/$/, '')) ?? true;
    });
  }

  private list(folder: string): Set<string> | undefined {
    try {
      return new Set(readdirSync(pathOf(this.root, folder), 'latin1'));
    } catch {
      return undefined;
    }
  }
}

export function joinedByNul(names: string[]): string {
  return names.map((name) => `${name}\0`).join('');
}

export function splitAtNul(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
