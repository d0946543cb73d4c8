import { join } from 'node:path';
import { digest } from '../../../../storage/digest';
import { readJson, writeDurably } from '../../../../storage/files';
import type { Home } from '../../../../storage/home';
import { Lock } from '../../../../storage/lock';
import type { Payload } from './payload';

/** A webhook and a list may give one change times this far apart. */
const NEAR_MS = 3_600_000;

/** How an event came to be known. `key` is the same if it comes that way again. */
export interface Sighting {
  way: 'poll' | 'webhook';
  key: string;
  at: string;
}

type Change = Partial<Record<Sighting['way'], string>> & { at: string };

/** The id of an event, whichever way it came. */
export async function identify(
  home: Home,
  name: string,
  payload: Payload,
  sighting: Sighting,
): Promise<string> {
  const { comment, review, check_run: check, issue, pull_request: pull, label, sender } = payload;
  const own = comment ?? review;
  if (own) return `${name} ${own.id}`;
  if (check) return `${name} ${check.id} ${check.completed_at}`;
  const subject = `${name} ${(issue ?? pull)?.number}`;
  if (name.endsWith('.opened')) return subject;
  if (name.endsWith('.synchronize')) return `${subject} ${pull?.head.sha}`;
  const kind = [subject, sender?.login, label?.name].filter(Boolean).join(' ');
  return `${kind} ${await placeAmong(home, kind, sighting)}`;
}

/**
 * The webhook of a change, such as a new label, has no id that a list has too, and only roughly its time. So each
 * sighting is paired with a like one that came the other way. Failing that, it is a new change.
 */
function placeAmong(home: Home, kind: string, { way, key, at }: Sighting): Promise<number> {
  const file = join(home.path, 'github', `${digest(kind, 32)}.json`);
  return Lock.during(join(home.path, 'github', 'lock'), async () => {
    const changes = readJson<Change[]>(file) ?? [];
    const known = changes.findIndex((change) => change[way] === key);
    if (known >= 0) return known;
    const distance = (change: Change): number => Math.abs(Date.parse(change.at) - Date.parse(at));
    const [twin] = changes
      .filter((change) => !change[way] && distance(change) <= NEAR_MS)
      .sort((left, right) => distance(left) - distance(right));
    const place = twin ? changes.indexOf(twin) : changes.length;
    changes[place] = { at, ...twin, [way]: key };
    await writeDurably(file, JSON.stringify(changes));
    return place;
  });
}
