import { RestartedBlocks } from './cleaned-blocks';
import { EarlierByPlace } from './earlier';
import { EMPTY_JOURNAL, type Entry, type JournalState } from './entry';
import { type IsUnchanged, rewind, type RewindOptions } from './rewind';

/**
 * The journal that a resumed run starts with, and the entries at which it picks up. `moved` gives each node's id in
 * the flow as it is now.
 */
export function resumedJournal(
  ended: JournalState,
  options: RewindOptions,
  moved: Map<string, string>,
  isUnchanged: IsUnchanged = () => true,
): { journal: JournalState; redone: Entry[]; again: Entry[] } | { problem: string } {
  const rewound = rewind(ended.entries, options, isUnchanged);
  if ('problem' in rewound) return rewound;

  // What an earlier resume never reached is still finished work.
  const finder = new EarlierByPlace(ended.earlier);
  const reached = new Set(ended.entries.map((entry) => finder.claim(entry)));
  const unreached = options.from === undefined ? ended.earlier.filter((entry) => !reached.has(entry)) : [];

  // A step that changed files and is now gone cannot say what came after it, so any of that may be out of date.
  const staying = new Set(rewound.entries.map(({ id }) => id));
  const gone = [
    ...ended.entries.filter(({ id, node }) => !staying.has(id) || !moved.has(node)),
    ...unreached.filter(({ node }) => !moved.has(node)),
  ];
  const changedIn = gone.reduce((last, { changedFilesIn = 0 }) => Math.max(last, changedFilesIn), 0);
  const isOutdated = ({ generation = 0 }: Entry): boolean => generation < changedIn;
  const cleaned = new RestartedBlocks(unreached, isOutdated, isUnchanged);
  const current = unreached.filter((entry) => !isOutdated(entry) && !cleaned.has(entry));

  const earlier = [...rewound.entries, ...current].flatMap((entry) => {
    const node = moved.get(entry.node);
    // With no slot, it is known only by its id.
    return node === undefined || (entry.slot === undefined && node !== entry.node) ? [] : { ...entry, node };
  });
  const { available, generation = 0 } = ended;
  const reads = ended.reads?.filter(([, result]) => 'value' in result);
  return {
    journal: { ...EMPTY_JOURNAL, earlier, available, reads, generation: generation + 1 },
    redone: rewound.redone,
    again: rewound.again,
  };
}
