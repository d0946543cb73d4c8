import { runInNewContext } from 'node:vm';
import picomatch from 'picomatch';

const MATCH_MS = 1000;
/** A glob ends at a comma that is outside braces. */
const GLOB = /(?:\{[^{}]*\}|[^,\n])+/g;

export function splitGlobs(values: string[]): string[] {
  return values.flatMap((value) => value.match(GLOB) ?? []).flatMap((glob) => glob.trim() || []);
}

/** Those whose globs match one of their paths. If the globs are so tangled that nobody can tell, that is all of them. */
export function matching<T extends { globs: string[]; paths: string[] }>(candidates: T[]): T[] {
  if (candidates.length === 0) return [];
  const filter = (): T[] =>
    candidates.filter(({ globs, paths }) => paths.some((path) => matches(path, globs)));
  try {
    // Nothing else can stop a regular expression that backtracks.
    return runInNewContext('filter()', { filter }, { timeout: MATCH_MS }) as T[];
  } catch {
    return candidates;
  }
}

/** As in `.gitignore`: the last glob that fits decides, a name fits at any depth, and a folder stands for what it holds. */
function matches(path: string, globs: string[]): boolean {
  const last = globs.findLast((written) => {
    // Folders such as `app/(auth)` are common, and picomatch would take them for a group.
    const glob = written.replace(/^!|\/$/g, '').replace(/(?<!\\)[()]/g, '\\$&');
    const rooted = glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
    return rooted !== '' && picomatch.isMatch(path, [rooted, `${rooted}/**`], { dot: true });
  });
  return last !== undefined && !last.startsWith('!');
}
