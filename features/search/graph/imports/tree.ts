import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import type { z } from 'zod';
import { append } from '../../../../dsl/lists';
import type { Import } from '../facts/shapes';

/** Where an import leads. It has no files if it leaves the project. */
export interface Resolution {
  files: string[];
  /** Python's package or Go's, as a path. */
  module?: string;
  isGuess?: boolean;
}

export type Resolver = (from: string, one: Import) => Resolution | undefined;

export const join = (...parts: string[]): string => posix.join(...parts).replace(/(.)\/$/, '$1');
export const folderOf = (path: string): string => posix.dirname(path);
export const nameOf = (path: string): string => posix.basename(path);

/** From the file's own folder up to `.`. */
export function foldersAbove(path: string): string[] {
  const folders = [folderOf(path)];
  for (let last = folders[0] ?? '.'; last !== '.' && last !== '/';) folders.push((last = folderOf(last)));
  return folders;
}

export function isIn(path: string, folder: string): boolean {
  return folder === '.' || path === folder || (path.startsWith(folder) && path[folder.length] === '/');
}

/** Those that share the most folders with `from`. */
export function nearestTo<T>(from: string, items: T[], pathOf: (item: T) => string): T[] {
  if (items.length < 2) return items;
  for (const folder of foldersAbove(from)) {
    const near = items.filter((item) => isIn(pathOf(item), folder));
    if (near.length > 0) return near;
  }
  return items;
}

export function remembered<T>(compute: (key: string) => T): (key: string) => T {
  const values = new Map<string, T>();
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key) as T;
  };
}

/** The project's listed files. Nothing else is read, so a hidden or ignored file cannot reach the graph. */
export class Tree {
  private readonly files: Set<string>;
  private readonly byName = new Map<string, string[]>();
  private readonly byFolder = new Map<string, string[]>();

  constructor(
    readonly paths: string[],
    private readonly readFile: (path: string) => string,
  ) {
    this.files = new Set(paths);
    for (const path of paths) {
      append(this.byName, nameOf(path), path);
      append(this.byFolder, folderOf(path), path);
    }
  }

  readonly has = (path: string): boolean => this.files.has(path);

  named(name: string): string[] {
    return this.byName.get(name) ?? [];
  }

  directlyIn(folder: string): string[] {
    return this.byFolder.get(folder) ?? [];
  }

  read(path: string): string {
    return this.has(path) ? this.readFile(path).replace(/^\uFEFF/, '') : '';
  }

  /** A manifest that is broken, as it may be in mid-edit, says nothing. */
  manifest<T>(
    path: string,
    schema: z.ZodType<T>,
    parseText: (text: string) => unknown = parse,
  ): T | undefined {
    try {
      return this.has(path) ? schema.parse(parseText(this.read(path))) : undefined;
    } catch {
      return undefined;
    }
  }
}
