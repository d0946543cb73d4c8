import { Places } from '../../project/limits/places';
import { addressOf, type McpEntry, readMcpEntries } from '../../project/mcp';
import type { Variables } from '../../project/variables';
import type { ActivityContext } from '../context';
import { entryAt, realPath } from '../sandbox/paths';

/** As a whole word, or as in `--root=/a`, `/a:/b` and `file:///a`. */
const ABSOLUTE_PATH = /(?<=^|[=:,])(\/*)(\/[^/:,][^:,]*)/g;

/** A server as one step has it. */
export interface PlacedEntry extends McpEntry {
  /** Set in a worktree. */
  places?: Places;
}

/** In a worktree they come from the user's checkout, since an agent may have written the worktree's file. */
export function entriesFor(activity: ActivityContext): PlacedEntry[] {
  const { cwd, project, checkout } = activity.context;
  if (!checkout) return readMcpEntries(cwd);
  const places = new Places({ cwd, project, variables: activity.variables, isInWorktree: true });
  return readMcpEntries(entryAt(places.cwd) ? places.cwd : places.project).map((entry) => ({
    ...entry,
    folder: places.copy(entry.folder),
    places,
  }));
}

/** A server that is told to work on the checkout by its full path gets the worktree's copy. */
export function placedAddress(entry: PlacedEntry, variables: Variables): ReturnType<typeof addressOf> {
  const { places } = entry;
  const address = addressOf(entry, variables);
  if (!places || address.type !== 'stdio') return address;
  const moved = (text: string): string =>
    text.replace(ABSOLUTE_PATH, (written, slashes: string, path: string) => {
      const real = realPath(path);
      const copy = places.copy(real);
      return copy !== real && entryAt(copy) ? slashes + copy : written;
    });
  const env = Object.entries(address.env).map(([name, value]) => [name, moved(value)] as const);
  return { ...address, args: address.args.map(moved), env: Object.fromEntries(env) };
}
