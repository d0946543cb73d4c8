import { z } from 'zod';
import type { GitHubFilter } from '../../../../dsl/triggers/trigger';
import type { Polled, SourceEvent, SourceSite } from '../../source';
import type { GitHub } from '../client';
import { unlessMissing } from '../errors';
import { admit } from './admit';
import { type Listed, LISTS } from './lists';

const USUAL_PAUSE_MS = 15_000;
/** An event may reach a list some time after its date. */
const OVERLAP_MS = 5 * 60_000;
/** A long backlog is stored in parts, so that a rate limit does not undo the work. */
const MOST_AT_ONCE = 200;

/** Its times are by GitHub's clock. */
export const cursorShape = z.object({ began: z.number(), floor: z.number(), seen: z.array(z.string()) });

export type Cursor = z.output<typeof cursorShape>;

export async function begin({ on }: SourceSite<GitHubFilter>, github: GitHub): Promise<Cursor> {
  const now = await github.now();
  // A token that may not ask this would fail only at the first event.
  if (on.from?.includes('writers') ?? true) await github.canWrite(github.repository.owner);
  const listed = await list(on, github, now, new Set());
  return { began: now, floor: now, seen: listed.map(({ key }) => key) };
}

export async function poll(
  site: SourceSite<GitHubFilter>,
  github: GitHub,
  cursor: Cursor,
): Promise<Polled<Cursor>> {
  const { on } = site;
  const startedAt = Date.now();
  const now = await github.now();
  const seen = new Set(cursor.seen);
  const listed = await list(on, github, cursor.floor, seen);
  const listingMs = Date.now() - startedAt;
  const fresh = listed.filter(({ key }) => !seen.has(key));
  const taken = fresh.slice(0, MOST_AT_ONCE);

  const events: SourceEvent[] = [];
  for (const one of taken) {
    // An edit brings an old comment to the top of a list.
    if (Date.parse(one.at) < cursor.began && on.event !== 'pull_request.synchronize') continue;
    const payload = await Promise.resolve(one.payload()).catch(unlessMissing);
    const event = payload && (await admit(site, github, payload, { way: 'poll', key: one.key, at: one.at }));
    if (event) events.push(event);
  }
  if (fresh.length > taken.length)
    return { events, cursor: { ...cursor, seen: [...seen, ...taken.map(({ key }) => key)] }, waitMs: 0 };
  const floor = Math.max(cursor.floor, now - OVERLAP_MS);
  return {
    events,
    cursor: { ...cursor, floor, seen: listed.map(({ key }) => key) },
    // The checks of many pull requests take many requests.
    waitMs: Math.max(on.everyMs ?? USUAL_PAUSE_MS, 2 * listingMs),
  };
}

/** Oldest first. An item may be on two pages, if the list has grown between them. */
async function list(
  { event }: GitHubFilter,
  github: GitHub,
  floor: number,
  seen: Set<string>,
): Promise<Listed[]> {
  const found = new Map<string, Listed>();
  const [, action = ''] = event.split('.');
  for await (const one of LISTS[event]({ github, action, floor, seen })) found.set(one.key, one);
  return [...found.values()].reverse().sort((left, right) => left.at.localeCompare(right.at));
}
