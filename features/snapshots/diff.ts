import { redactorFor } from '../../client/progress';
import { TenutoError } from '../../project/errors';
import { hidingLines, wholeLinesOf } from '../../protocol/text';
import { checkpointOf } from './checkpoint';
import { doubtsIn, type Findings, idleIn } from './edits';
import { listed } from './errors';
import { changesMeantBy } from './meant';
import { applied, chainsOf, CONFLICT } from './merge';
import { type Commit, commitsOf, remarksOn } from './remarks';
import type { RunFiles } from './run-files';
import type { Folder } from './store/folder';
import { bytesOf, shown } from './store/names';
import { type FileChange, isSame, type Objects, type Version } from './store/objects';

const MAX_PATCH_BYTES = 256 * 2 ** 20;

export interface DiffOptions {
  /** A step's id, name or capture, or the name of an undo. Default: the whole run. */
  step?: string;
  /** The id of an open question. If it is asked in a worktree, the diff is of that worktree. */
  question?: string;
  /** `exact` is for `git apply`, and is the default. `readable` only names a binary file, and hides the run's secrets. */
  patch?: 'exact' | 'readable' | 'none';
  /** A readable patch is cut after this many bytes. */
  maxBytes?: number;
}

export interface ChangedFile {
  /** From `folder`. */
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** Both are null for a binary file. */
  additions: number | null;
  deletions: number | null;
}

export interface Diff {
  /** The root of the repository, or else the working folder. Null if no step could have changed a file. */
  folder: string | null;
  files: ChangedFile[];
  /** Bytes, since a file need not be UTF-8. */
  patch: Buffer;
  /** The files among them that someone else may have changed too. */
  unclear: string[];
  commits: Commit[];
  notes: string[];
}

export async function diffOf(files: RunFiles, options: DiffOptions): Promise<Diff> {
  const diff = await findDiff(files, options);
  if (options.patch !== 'readable' || diff.patch.length === 0) return diff;
  const { secrets } = await files.handle.reader.changes(files.info, { revision: 0 });
  const { home } = files.engine;
  const hideLines = hidingLines(secrets.map((token) => home.vault.unseal(token)));
  return { ...diff, patch: Buffer.from(redactorFor(home, secrets)(hideLines(diff.patch.toString()))) };
}

async function findDiff(files: RunFiles, options: DiffOptions): Promise<Diff> {
  const { step, question } = options;
  const undo = step === undefined ? undefined : files.undos.named(step);
  if (undo) {
    const shape = await describe(files.folderAt(undo.root), undo.changes, options);
    return { ...shape, unclear: [], commits: [], notes: [] };
  }
  const asked = files.run.questions.find(({ id }) => id === question);
  const { findings, elsewhere } = await changesMeantBy(
    files,
    step,
    asked && checkpointOf(files.run, asked)?.branch,
  );
  const notes = remarksOn(files, findings, elsewhere);
  if (!findings) return { folder: null, files: [], patch: Buffer.alloc(0), unclear: [], commits: [], notes };

  // What was taken back before the run went on is no part of its result.
  const replaced = files.undos.takenBack(files.lastWorkIn(findings.folder));
  const edits = findings.edits.filter(({ id }) => !replaced.has(id));
  const { changes, mixed } = await joined({ ...findings, edits });
  const doubts = doubtsIn(edits);
  const takenBack = files.undos.takenBack();
  if (doubts) notes.push(`${capitalized(doubts.why)}:\n${listed(doubts.files)}`);
  const idle = idleIn(edits);
  if (idle.length > 0)
    notes.push(`These changed while the run stood still, so they may be your edits:\n${listed(idle)}`);
  if (mixed.length > 0) notes.push(`These include changes that others made in between:\n${listed(mixed)}`);
  if (edits.some(({ id }) => takenBack.has(id))) notes.push('Some or all of this has since been undone.');
  return {
    ...(await describe(findings.folder, changes, options)),
    unclear: [...new Set([...(doubts?.files ?? []), ...idle, ...mixed])],
    commits: await commitsOf(findings),
    notes,
  };
}

export function statusOf({ before, after }: FileChange): ChangedFile['status'] {
  return before && after ? 'modified' : after ? 'added' : 'deleted';
}

/** One change for each file, without what others did to it in between. Where that cannot be left out, it is `mixed`. */
async function joined({ folder, edits }: Findings): Promise<{ changes: FileChange[]; mixed: string[] }> {
  const { objects } = folder;
  const changes: FileChange[] = [];
  const mixed: string[] = [];
  for (const [name, chain] of chainsOf(edits)) {
    const before = chain[0]?.before;
    const merged = await applied(objects, before, chain);
    if (merged === CONFLICT) mixed.push(shown(name));
    const after = merged === CONFLICT ? chain.at(-1)?.after : merged;
    if (!isSame(before, after)) changes.push({ name, before, after });
  }
  return { changes, mixed };
}

async function describe(
  { objects, site }: Folder,
  changes: FileChange[],
  options: DiffOptions,
): Promise<Pick<Diff, 'folder' | 'files' | 'patch'>> {
  if (changes.length === 0) return { folder: site.root, files: [], patch: Buffer.alloc(0) };
  const treeOf = (side: 'before' | 'after'): Promise<string> =>
    objects.treeOf(
      changes.flatMap(({ name, [side]: file }): [string, Version][] => (file ? [[name, file]] : [])),
    );
  const compare = ['diff-tree', '-r', '--no-renames', await treeOf('before'), await treeOf('after')];
  const [counts, patch] = await Promise.all([
    objects.run([...compare, '-z', '--numstat']),
    patchOf(objects, compare, options),
  ]);
  const lines = new Map(
    [...counts.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)\0/g)].map(([, added, deleted, name]) => [
      name,
      [added, deleted],
    ]),
  );
  const files = changes
    .toSorted((left, right) => (left.name < right.name ? -1 : 1))
    .map((change): ChangedFile => {
      const [additions = 0, deletions = 0] = (lines.get(change.name) ?? []).map((count) =>
        count === '-' ? null : Number(count),
      );
      return { path: shown(change.name), status: statusOf(change), additions, deletions };
    });
  return { folder: site.root, files, patch: bytesOf(patch) };
}

async function patchOf(
  objects: Objects,
  compare: string[],
  { patch = 'exact', maxBytes = MAX_PATCH_BYTES }: DiffOptions,
): Promise<string> {
  if (patch === 'none') return '';
  if (patch === 'readable') {
    const text = await objects.run([...compare, '--patch'], { limit: maxBytes });
    return text.length < maxBytes ? text : `${wholeLinesOf(text)}(The diff is cut here.)\n`;
  }
  const text = await objects.run([...compare, '--patch', '--binary'], { limit: MAX_PATCH_BYTES });
  if (text.length < MAX_PATCH_BYTES) return text;
  throw new TenutoError(`the diff is over ${MAX_PATCH_BYTES / 2 ** 20} MB. \`--stat\` lists its files`);
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
