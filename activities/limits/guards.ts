import { readdir } from 'node:fs/promises';
import { basename, delimiter, join, relative, sep } from 'node:path';
import type { Places } from '../../project/limits/places';
import { PACKAGE_ROOT } from '../../storage/package';
import { ancestorsOf, entryAt, isWithin, realPath } from '../sandbox/paths';
import type { Rule } from '../sandbox/rules';
import type { FileUse, PathRules } from './paths';

/** People close these to save tokens, or to stop edits by hand. Builds and tests need them. */
export const GENERATED = new RegExp(
  `^(${String.raw`
    \.git node_modules vendor \.?venv site-packages __pycache__ \.tox \.\w+_cache \.cache \.yarn \.gradle \.terraform Pods
    dist build out target bin obj \.next \.nuxt \.svelte-kit \.turbo coverage \.nyc_output logs? te?mp
    .*[.-]lock(b|\.json|\.yaml|\.hcl)? go\.sum .*\.(log|map|pyc|tsbuildinfo)`
    .trim()
    .split(/\s+/)
    .join('|')})$`,
);
/** No command would start without these. */
const SYSTEM = /^\/(bin|sbin|lib\w*|usr|etc|opt|proc|sys|dev|run|var|tmp|nix|System|Library|private)(\/|$)/;

/**
 * What the sandbox can do about denied files. It does not hide one that git tracks: git would show it anyway, and
 * would take it for deleted.
 */
export async function guardsFor(
  denied: PathRules,
  places: Places,
  tracked: string[],
  programs: string,
): Promise<Rule[]> {
  const withTracked = new Set([places.top]);
  for (const file of tracked)
    for (let path = join(places.top, file); !withTracked.has(path); path = join(path, '..'))
      withTracked.add(path);

  // A folder with an open part is guarded entry by entry, like one with tracked files.
  const withOpenings = new Set(reopened(denied, places).flatMap(ancestorsOf));
  const guards: Rule[] = [];
  const visit = async (path: string, isFolder: boolean, uses: FileUse[]): Promise<void> => {
    if (uses.includes('read') && !withTracked.has(path) && !withOpenings.has(path) && denied.at(path, 'read'))
      return void guards.push({ path, access: 'none' });
    const isFixed = uses.includes('write') && denied.at(path, 'write') !== undefined;
    if (isFixed) guards.push({ path, access: 'read' });
    const open = uses.filter((use) => use === 'read' || !isFixed);
    for (const entry of isFolder ? await readdir(path, { withFileTypes: true }).catch(() => []) : []) {
      const inner = join(path, entry.name);
      if (entry.isSymbolicLink()) continue;
      if (!GENERATED.test(entry.name) && !(entry.isDirectory() && isEnvironment(inner)))
        await visit(inner, entry.isDirectory(), open);
      // With tracked files it is the project's own, as a `bin` of scripts is.
      else if (entry.isDirectory() && withTracked.has(inner) && open.includes('write'))
        await visit(inner, true, ['write']);
    }
  };
  await visit(places.top, true, ['read', 'write']);
  return [...named(denied, places, [process.execPath, ...programs.split(delimiter)]), ...guards];
}

/** What stays in sight inside hidden folders: what `allowRead` names, and what commands need to start at all. */
export function openingsFor(denied: PathRules, places: Places, guards: Rule[], programs: string): string[] {
  const installed = [process.execPath, PACKAGE_ROOT, ...programs.split(delimiter)]
    .filter((path) => path.startsWith(sep))
    .flatMap((path) => [path, realPath(path)])
    .filter((path) => !isWithin(path, places.checkout));
  const named = reopened(denied, places).filter((path) => !denied.at(path, 'read'));
  const around = denied.all.some(({ openings }) => openings.length > 0) ? installed : [];
  return guards
    .filter(({ access }) => access === 'none')
    .flatMap(({ path: hidden }) => [
      ...named.filter((path) => isWithin(path, hidden)),
      // A program's libraries lie around its folder, as in `~/.nvm`.
      ...around
        .filter((path) => isWithin(path, hidden))
        .map((path) => join(hidden, relative(hidden, path).split(sep)[0] ?? '')),
    ]);
}

/** Whether it lies in a folder of installed packages, such as a Python environment. */
export function isInstalled(path: string): boolean {
  return ancestorsOf(path).some(
    (folder) => /^(node_modules|\.?venv)$/.test(basename(folder)) || isEnvironment(folder),
  );
}

function isEnvironment(folder: string): boolean {
  return entryAt(join(folder, 'pyvenv.cfg')) !== undefined;
}

function reopened(denied: PathRules, places: Places): string[] {
  return denied.all
    .flatMap(({ openings }) => openings)
    .filter(({ pattern }) => pattern === '' || pattern === '**')
    .flatMap(({ folder }) => [folder, places.copy(folder)]);
}

/** Outside the working files, only what a rule names outright. That includes the user's checkout, seen from a worktree. */
function named(denied: PathRules, { top, checkout, cwd, home }: Places, programs: string[]): Rule[] {
  // A rule that opens the working folder again is meant for all that lies around it.
  const sparesProject = !denied.at(cwd, 'read');
  return denied.all.flatMap(({ globs, use, openings }) =>
    globs
      .filter(({ pattern }) => /^(\*\*?(\/\*)?|\*\*\/[^*?[{/]+(\/\*\*)?|)$/.test(pattern))
      .map(({ folder, pattern }) => join(folder, pattern.replaceAll('*', '')).replace(/(?<=.)\/$/, ''))
      .map((path) => (openings.length > 0 && isWithin(home, path) ? home : path))
      .filter(
        (path) =>
          entryAt(path) && denied.at(path, use) && !isWithin(path, top) && !GENERATED.test(basename(path)),
      )
      .filter(
        (path) =>
          (openings.length > 0 && sparesProject) ||
          ![top, checkout, ...programs].some((needed) => isWithin(needed, path)),
      )
      .filter(
        (path) => use === 'write' || isWithin(path, checkout) || !SYSTEM.test(path) || isWithin(path, home),
      )
      .map((path): Rule => ({ path, access: use === 'read' ? 'none' : 'read' })),
  );
}
