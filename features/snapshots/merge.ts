import { groupedBy } from './edits';
import { type FileChange, isSame, LINK_MODE, type Objects, type Version } from './store/objects';

export const CONFLICT = Symbol('conflict');

type Merged = Version | undefined | typeof CONFLICT;

/** For each file, its changes in order. Those with nobody else's in between are joined into one. */
export function chainsOf(changes: FileChange[]): Map<string, FileChange[]> {
  const chains = groupedBy(changes, ({ name }) => name);
  for (const [name, all] of chains) {
    const joined: FileChange[] = [];
    for (const { before, after } of all) {
      const last = joined.at(-1);
      if (last && isSame(last.after, before)) last.after = after;
      else joined.push({ name, before, after });
    }
    chains.set(name, joined);
  }
  return chains;
}

/** A file, with these changes made to it. */
export async function applied(
  objects: Objects,
  file: Version | undefined,
  chain: FileChange[],
): Promise<Merged> {
  let merged: Merged = file;
  for (const change of chain) if (merged !== CONFLICT) merged = await merge(objects, merged, change);
  return merged;
}

/** The changes to `present` that take the chains back, and the files in which that cannot be done. */
export async function reversal(
  objects: Objects,
  present: Map<string, Version | undefined>,
  chains: Map<string, FileChange[]>,
): Promise<{ changes: FileChange[]; conflicts: string[] }> {
  const changes: FileChange[] = [];
  const conflicts: string[] = [];
  for (const [name, chain] of chains) {
    const before = present.get(name);
    const after = await reverted(objects, before, chain);
    if (after === CONFLICT) conflicts.push(name);
    else if (!isSame(before, after)) changes.push({ name, before, after });
  }
  return { changes, conflicts };
}

/** A file, with these changes taken back. */
function reverted(objects: Objects, file: Version | undefined, chain: FileChange[]): Promise<Merged> {
  const backwards = chain.map(({ name, before, after }) => ({ name, before: after, after: before }));
  return applied(objects, file, backwards.reverse());
}

async function merge(
  objects: Objects,
  file: Version | undefined,
  { before, after }: FileChange,
): Promise<Merged> {
  if (isSame(file, before) || isSame(file, after)) return after;
  if (isSame(before, after)) return file;
  if (!file || !before || !after || [file, before, after].some(({ mode }) => mode === LINK_MODE))
    return CONFLICT;
  const mode = threeWay(file.mode, before.mode, after.mode);
  const object =
    threeWay(file.object, before.object, after.object) ??
    (await objects.merge(file.object, before.object, after.object));
  return mode && object ? { object, mode } : CONFLICT;
}

/** Nothing if both sides changed it, each in its own way. */
function threeWay<T>(ours: T, base: T, theirs: T): T | undefined {
  if (ours === base || ours === theirs) return theirs;
  return base === theirs ? ours : undefined;
}
