import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { realPath } from '../../../activities/sandbox/paths';
import type { EventFilter } from '../../../dsl/triggers/trigger';
import { UsageError } from '../../../project/errors';
import type { Polled, Source, SourceEvent, SourceSite } from '../source';
import { type Lineage, lineageOf, lineageSchema, noteRun, pauseFor } from './own-work';
import { type FileState, hashOf, matches, scan, stateOf } from './scan';
import { beingWritten } from './writers';

const POLL_MS = 500;
/** A large tree is looked at less often, so that it takes about a twentieth of the time. */
const PAUSE_TO_SCAN = 20;
/** Some editors move a file away, and then write it anew. */
const SAVE_MS = 200;
const READ_AT_ONCE = 32;
const NAMED_IN_WARNING = 3;

type Filter = Extract<EventFilter, { source: 'file' }>;

const seenSchema = z.object({
  stamp: z.string(),
  /** Of the content that has had its run, or was there from the start. */
  hash: z.string().optional(),
  /** Set while the content with this stamp has no run yet. */
  pending: lineageSchema.optional(),
});

const cursorSchema = z.array(z.tuple([z.string(), seenSchema]));

type Seen = z.infer<typeof seenSchema>;
type Cursor = z.infer<typeof cursorSchema>;

export const file: Source<Filter, Cursor> = {
  polling: { cursor: cursorSchema, begin, poll },
  beforeRun(_site, { note }, run) {
    noteRun(run, lineageSchema.parse(note));
    return Promise.resolve({});
  },
};

/** The files that are there start no run, unless the trigger's earlier pattern still owes them one. */
async function begin(
  { on, project, home, signal }: SourceSite<Filter>,
  earlier?: { on: Filter; cursor: Cursor },
): Promise<Cursor> {
  if (statSync(join(project, on.pattern), { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${on.pattern} is a folder. To watch its files, write file="${on.pattern}/*"`);
  const known = new Map(earlier?.cursor);
  const cursor: Cursor = [];
  const files = (await scan(project, on.pattern, home.path)).found.entries();
  const read = async (): Promise<void> => {
    for (const [path, state] of files) {
      const seen =
        earlier && matches(earlier.on.pattern, path)
          ? known.get(path)
          : {
              stamp: state.stamp,
              hash: await hashOf(join(project, path), state, signal).catch(() => undefined),
            };
      if (seen) cursor.push([path, seen]);
    }
  };
  await Promise.all(Array.from({ length: READ_AT_ONCE }, read));
  return cursor;
}

async function poll(site: SourceSite<Filter>, cursor: Cursor): Promise<Polled<Cursor>> {
  const { on, project, home, signal } = site;
  const known = new Map(cursor);
  const began = Date.now();
  const { found, unreadable } = await scan(project, on.pattern, home.path);
  const waitMs = Math.max(POLL_MS, PAUSE_TO_SCAN * (Date.now() - began));
  await forgetRemoved(project, known, found);

  const events: SourceEvent[] = [];
  for (const { path, real, state } of await finished(site, known, found)) {
    const hash = await hashOf(join(project, path), state, signal).catch(() => void unreadable.push(path));
    if (hash === undefined) continue;
    const { stamp } = state;
    const before = known.get(path);
    const earlier = before?.stamp === stamp ? before.pending : undefined;
    const lineage =
      hash === before?.hash ? undefined : (earlier ?? lineageOf(on.pattern, real, state.changedAt));
    if (lineage && !hasRested(state, pauseFor(lineage))) {
      known.set(path, { stamp, hash: before?.hash, pending: lineage });
      continue;
    }
    if (lineage) events.push(eventOf(path, state, before, lineage));
    known.set(path, { stamp, hash });
  }
  // A file that was not read to the end is not unreadable.
  signal.throwIfAborted();
  return { events, cursor: [...known], waitMs, warning: warningAbout(known, unreadable) };
}

function warningAbout(known: Map<string, Seen>, unreadable: string[]): string | undefined {
  const pauses = [...known].flatMap(([path, { pending }]) =>
    pending ? { path, ms: pauseFor(pending) } : [],
  );
  const late = pauses.filter(({ ms }) => ms < Infinity).map(({ path }) => path);
  const stopped = pauses.filter(({ ms }) => ms === Infinity).map(({ path }) => path);
  const warnings = [
    stopped.length > 0 &&
      `its own runs keep changing its files, so no run starts for ${named(stopped)}. To start one, \`touch\` the file`,
    late.length > 0 && `its own runs may have changed ${named(late)}, so it pauses before the next run`,
    unreadable.length > 0 && `it cannot read ${named(unreadable)}`,
  ];
  return warnings.filter(Boolean).join('. Also, ') || undefined;
}

function hasRested({ changedAt }: FileState, ms: number): boolean {
  // The clock may have been set back.
  return Math.abs(Date.now() - changedAt) >= ms;
}

/** A file that is put back later is new. One that a scan merely missed is not. */
async function forgetRemoved(
  project: string,
  known: Map<string, Seen>,
  found: Map<string, FileState>,
): Promise<void> {
  const missed = [...known.keys()].filter((path) => !found.has(path));
  if (missed.length > 0) await sleep(SAVE_MS);
  for (const path of missed) if (!(await stateOf(join(project, path)).catch(() => true))) known.delete(path);
}

/** The files that may have changed, and that nobody is writing any more. Oldest first. */
async function finished(
  { on, project }: SourceSite<Filter>,
  known: Map<string, Seen>,
  found: Map<string, FileState>,
): Promise<{ path: string; real: string; state: FileState }[]> {
  const quiet = [...found]
    .filter(([path, state]) => {
      const { stamp, pending } = known.get(path) ?? {};
      if (stamp !== state.stamp) return hasRested(state, on.settleMs);
      return pending !== undefined && hasRested(state, pauseFor(pending));
    })
    .map(([path, state]) => ({ path, state, real: realPath(join(project, path)) }))
    .sort((left, right) => left.state.changedAt - right.state.changedAt);
  if (quiet.length === 0) return [];
  const open = await beingWritten(new Set(quiet.map(({ real }) => real)));
  return quiet.filter(({ real }) => !open.has(real));
}

function eventOf(
  path: string,
  { stamp, size }: FileState,
  before: Seen | undefined,
  lineage: Lineage,
): SourceEvent {
  return {
    id: `${stamp} ${path}`,
    data: {
      // A command would take it for an option.
      path: path.startsWith('-') ? `./${path}` : path,
      name: basename(path),
      change: before?.hash === undefined ? 'added' : 'changed',
      size,
    },
    note: lineage,
  };
}

function named(paths: string[]): string {
  const more = paths.length - NAMED_IN_WARNING;
  return paths.slice(0, NAMED_IN_WARNING).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
