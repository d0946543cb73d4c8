import { z } from 'zod';
import { foldersOf, isCovered } from './names';
import { type FileChange, isSame, LINK_MODE, type Objects, type Version } from './objects';

const FILE_TYPE = 0o100000;

/** What a git tree cannot say of a folder. */
export const detailsSchema = z.object({
  /** The permissions that most files lack. */
  umask: z.number(),
  /** Those of each file and folder whose permissions are others. */
  permissions: z.array(z.tuple([z.string(), z.number()])),
  /** What was there, and is not in the tree. */
  ignored: z.array(z.string()),
  /** The files that are hidden, too large or unreadable, each with what shows whether it has changed. */
  skipped: z.array(z.tuple([z.string(), z.string()])),
});

export type Details = z.infer<typeof detailsSchema>;

export const NO_DETAILS: Details = { umask: 0o022, permissions: [], ignored: [], skipped: [] };

export interface Comparison {
  changes: FileChange[];
  /** The files that changed, and that one of the two snapshots does not hold. */
  missed: string[];
}

/** A folder's files at one moment. */
export class Snapshot {
  readonly permissions: Map<string, number>;
  readonly skipped: Map<string, string>;
  private readonly ignored: Set<string>;

  constructor(
    readonly tree: string,
    readonly details: Details,
  ) {
    this.permissions = new Map(details.permissions);
    this.skipped = new Map(details.skipped);
    this.ignored = new Set(details.ignored);
  }

  /** Whether a file that is not in the tree may have been there all the same. */
  mayLack(name: string): boolean {
    return this.skipped.has(name) || isCovered(name, this.ignored);
  }

  /** Those of each folder that leads to one of these files. */
  folderPermissions(names: string[]): [folder: string, permissions: number][] {
    const usual = usualPermissions(0o777, this.details.umask);
    return [...new Set(names.flatMap(foldersOf))].map((name) => [name, this.permissions.get(name) ?? usual]);
  }

  async files(objects: Objects): Promise<Map<string, Version>> {
    const files = await objects.filesIn(this.tree);
    for (const [name, version] of files) files.set(name, this.exact(name, version));
    return files;
  }

  async changesTo(later: Snapshot, objects: Objects): Promise<Comparison> {
    const found = new Map((await objects.compare(this.tree, later.tree)).map((one) => [one.name, one]));
    const isSameUmask = this.details.umask === later.details.umask;
    const permitted = differing(this.permissions, later.permissions).filter(
      (name) => !found.has(name) && !name.endsWith('/'),
    );
    if (permitted.length > 0 || !isSameUmask) {
      const files = await objects.filesIn(later.tree);
      for (const name of isSameUmask ? permitted : files.keys())
        if (!found.has(name)) found.set(name, { name, before: files.get(name), after: files.get(name) });
    }
    const changes = [...found.values()]
      .filter(
        ({ name, before, after }) => (before ?? !this.mayLack(name)) && (after ?? !later.skipped.has(name)),
      )
      .map(({ name, before, after }) => ({
        name,
        before: before && this.exact(name, before),
        after: after && later.exact(name, after),
      }))
      .filter(({ before, after }) => !isSame(before, after));
    return { changes, missed: differing(this.skipped, later.skipped) };
  }

  private exact(name: string, { object, mode }: Version): Version {
    if (mode === LINK_MODE) return { object, mode };
    return {
      object,
      mode: FILE_TYPE | (this.permissions.get(name) ?? usualPermissions(mode, this.details.umask)),
    };
  }
}

/** Those of a new file that is as executable as `mode`. */
export function usualPermissions(mode: number, umask: number): number {
  return (mode & 0o100 ? 0o777 : 0o666) & ~umask;
}

function differing<T>(left: Map<string, T>, right: Map<string, T>): string[] {
  return [...new Set([...left.keys(), ...right.keys()])].filter((name) => left.get(name) !== right.get(name));
}
