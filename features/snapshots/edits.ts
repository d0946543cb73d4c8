import { folded } from '../../activities/sandbox/paths';
import { append } from '../../dsl/lists';
import { ConflictError, NoSnapshots } from './errors';
import type { Folder } from './store/folder';
import type { Period, Work } from './store/log';
import { shown } from './store/names';
import { EMPTY_TREE, type FileChange } from './store/objects';

/** What happened to one file in one period. */
export interface Edit extends FileChange {
  id: string;
  /** When the period began. */
  since: number;
  /** All the work that can have made it. */
  by: Work[];
  /** Set if it may be someone else's, with the reason. */
  doubt?: string;
  /** It was made while that work stood still, so it may be a person's. */
  isIdle: boolean;
  /** What was in the folder when the period began, and in no snapshot. */
  ignored: string[];
  /** No file at all was left, and the folder itself may be gone. */
  leftNothing: boolean;
  /** For a file that was removed, the permissions of the folders that led to it. */
  folders?: [folder: string, permissions: number][];
}

/** What some work did in one folder. */
export interface Findings {
  folder: Folder;
  /** In order. */
  edits: Edit[];
  /** The files that it changed, and that no snapshot holds. */
  missed: string[];
  /** Each time that it checked out another commit. */
  moves: { from?: string; to: string }[];
}

export interface Selection {
  has(work: Work): boolean;
  /** Why a change in this period may be another's, besides the work that is logged. */
  doubtAbout(period: Period): string | undefined;
  describe(work: Work): string;
}

/** A change that no logged work can have made is a person's, and is left out. */
export async function findEdits(folder: Folder, periods: Period[], selection: Selection): Promise<Findings> {
  const findings: Findings = { folder, edits: [], missed: [], moves: [] };
  const { objects, site } = folder;
  for (const period of periods) {
    const { from, to, works } = period;
    const own = works.filter((work) => selection.has(work));
    if (own.length === 0) continue;
    if (!from?.snapshot || !to?.snapshot)
      throw new NoSnapshots(
        `no snapshot of ${site.root} was taken: ${from?.problem ?? to?.problem ?? 'it is gone'}`,
      );

    const [earlier, later] = [folder.snapshotAt(from), folder.snapshotAt(to)];
    const { changes, missed } = await earlier.changesTo(later, objects);
    const idle = new Set(to.idle);
    const authorsOf = authorsAmong(works);
    const isOwn = (name: string): boolean => authorsOf(name).some((work) => selection.has(work));
    for (const change of changes.filter(({ name }) => isOwn(name))) {
      const by = authorsOf(change.name);
      const other = by.find((work) => !selection.has(work));
      findings.edits.push({
        ...change,
        id: `${to.id} ${change.name}`,
        since: from.at,
        by,
        isIdle: idle.has(change.name),
        ignored: earlier.details.ignored,
        leftNothing: later.tree === EMPTY_TREE,
        doubt: other ? `${selection.describe(other)} was at work too` : selection.doubtAbout(period),
        folders: change.after ? undefined : earlier.folderPermissions([change.name]),
      });
    }
    findings.missed = [...new Set([...findings.missed, ...missed.filter(isOwn)])];
    const { head } = to.snapshot;
    if (head && head !== from.snapshot.head && own.some(({ name }) => name === undefined))
      findings.moves.push({ from: from.snapshot.head, to: head });
  }
  return findings;
}

/** A command can change any file. The tools `write` and `edit` change only the one that they name. */
function authorsAmong(works: Work[]): (name: string) => Work[] {
  const ofAny = [
    ...new Map(works.filter(({ name }) => name === undefined).map((work) => [work.spool, work])).values(),
  ];
  const ofOne = groupedBy(
    works.filter(({ name }) => name !== undefined),
    ({ name = '' }) => folded(shown(name)),
  );
  return (name) => {
    const named = ofOne.get(folded(shown(name)));
    return named ? [...named, ...ofAny] : ofAny;
  };
}

export function groupedBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

/** Why some of these may be another's, and which files those are. */
export function doubtsIn(edits: Edit[]): { why: string; files: string[] } | undefined {
  const doubtful = edits.filter(({ doubt, isIdle }) => doubt && !isIdle);
  if (doubtful.length === 0) return undefined;
  return {
    why: `${doubtful[0]?.doubt}, so the changes to these files cannot be told apart`,
    files: [...new Set(doubtful.map(({ name }) => shown(name)))],
  };
}

export function refuseIfDoubtful(edits: Edit[]): void {
  const doubts = doubtsIn(edits);
  if (doubts) throw new ConflictError(doubts.why, doubts.files);
}

/** For taking edits back in another folder than the one that they were made in. */
export function transferred(edits: Edit[]): Edit[] {
  return edits.map((edit) => ({ ...edit, ignored: [] }));
}

/** The files that were changed while the work stood still. */
export function idleIn(edits: { name: string; isIdle?: boolean }[]): string[] {
  return [...new Set(edits.flatMap(({ name, isIdle }) => (isIdle ? shown(name) : [])))].sort();
}
