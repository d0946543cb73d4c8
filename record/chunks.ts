import type { Carried } from './carried';

// What a run carries is mostly lists that only grow. Each Temporal run adds one chunk, with the rows that are new
// or have changed. A chunk is a payload of its own, stored under its hash, so the older ones cost nothing again.

const LISTS = [
  ['journal', 'entries'],
  ['journal', 'earlier'],
  ['journal', 'reads'],
  ['ledger', 'closed'],
  ['view', 'steps'],
  ['view', 'decisions'],
  ['desk', 'receipts'],
  ['agents', 'memories'],
] as const;

/** A smaller one would stay in history, so it takes in the next. */
const MIN_SEGMENT_CHARS = 64 * 1024;

/** By list, each row with its index. */
export type Chunk = Record<string, [index: number, row: unknown][]>;

/** The first part has those lists empty. */
export type Packed = [head: Carried, ...chunks: Chunk[]];

type Lists = Record<string, Record<string, unknown[] | undefined> | undefined>;

/** `chunks` are those that the run started with. */
export function pack(carried: Carried, chunks: Chunk[] = []): Packed {
  const isLastSmall = JSON.stringify(chunks.at(-1) ?? {}).length < MIN_SEGMENT_CHARS;
  const stored = isLastSmall ? chunks.slice(0, -1) : chunks;
  const head = { ...carried } as unknown as Lists;
  const added: Chunk = {};
  for (const [owner, list] of LISTS) {
    const rows = head[owner]?.[list];
    if (!rows) continue;
    const before = rowsIn(stored, list, []);
    added[list] = [...rows.entries()].filter(
      ([index, row]) => JSON.stringify(row) !== JSON.stringify(before[index]),
    );
    head[owner] = { ...head[owner], [list]: [] };
  }
  return [head as unknown as Carried, ...stored, added];
}

/** It leaves the chunks as they are, for the next `pack`. Together they may be too long for one string. */
export function unpack(packed: Packed): Carried {
  const [head, ...chunks] = packed.map((part) => JSON.parse(JSON.stringify(part)) as unknown) as Packed;
  for (const [owner, list] of LISTS) {
    const rows = (head as unknown as Lists)[owner]?.[list];
    if (rows) rowsIn(chunks, list, rows);
  }
  return head;
}

function rowsIn(chunks: Chunk[], list: string, rows: unknown[]): unknown[] {
  for (const chunk of chunks) for (const [index, row] of chunk[list] ?? []) rows[index] = row;
  return rows;
}
