import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits } from '../../project/limits/read';
import { digest } from '../../storage/digest';
import { Git } from '../../storage/git/git';
import type { ActivityContext } from '../context';
import { isWithin } from '../sandbox/paths';
import type { FileLimits } from '../sandbox/policy';
import { trustedVariables } from '../sandbox/program';
import { type Rule, rulesFor } from '../sandbox/rules';
import { guardsFor, openingsFor } from './guards';
import { tellUser } from './notice';
import { PathRules } from './paths';

/** Each is a mount, and the time that bubblewrap needs to start a command grows with the square of their number. */
const MAX_GUARDS = 200;

/** The rules about files, in the sandbox's terms. `needed` stays readable in spite of them. */
export async function fileLimits(
  activity: ActivityContext,
  { deny, ask, places }: Limits,
  needed: string[],
): Promise<FileLimits | undefined> {
  const [denied, asked] = [new PathRules(deny, places), new PathRules(ask, places)];
  if (denied.all.length + asked.all.length === 0) return undefined;
  // The files are searched once for each step, and again if the rules change.
  const record = activity.step.part(`guards-${digest(JSON.stringify(deny), 12)}`);
  const guards = await record.once(async () => {
    if (denied.all.length === 0) return [];
    const git = new Git(places.top, trustedVariables(activity));
    const tracked = existsSync(join(places.top, '.git')) ? await git.list('ls-files', '-z') : [];
    const all = await guardsFor(denied, places, tracked, activity.variables.PATH ?? '');
    if (all.length > MAX_GUARDS) {
      const message = `Permission rules name ${all.length} paths, and the sandbox guards only ${MAX_GUARDS} of them. Name their folders instead.`;
      await tellUser(activity, message);
    }
    return all
      .toSorted((one, other) => Number(other.access === 'none') - Number(one.access === 'none'))
      .slice(0, MAX_GUARDS);
  });
  const isNeeded = ({ path }: Rule): boolean => needed.some((one) => isWithin(path, one));
  const kept = guards.map((guard): Rule => (isNeeded(guard) ? { ...guard, access: 'read' } : guard));
  const isHidden = (path: string): boolean =>
    kept.some((one) => one.access === 'none' && isWithin(path, one.path));
  return {
    guards: kept,
    openings: [
      ...rulesFor('write', openingsFor(denied, places, kept, activity.variables.PATH ?? '')),
      ...rulesFor('read', needed.filter(isHidden)),
    ],
    accessTo: (path) => (denied.at(path, 'read') ? 'none' : denied.at(path, 'write') ? 'read' : 'write'),
    isSkipped: (path, root) => asked.at(path, 'read') !== undefined && !asked.at(root, 'read'),
  };
}
