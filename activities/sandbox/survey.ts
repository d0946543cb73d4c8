import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { claudeFolder } from '../../project/limits/places';
import { isFlowFile } from '../../project/locations';
import { outputOf } from '../../storage/spawn/output-of';
import { ancestorsOf, entryAt, isWithin, realPath, SYSTEM_PATH } from './paths';
import { type Policy, userHome } from './policy';
import { accessTo, foldersToPin, inOrder, type Rule, rulesFor } from './rules';
import { isEnvFile } from './secrets';

const NEIGHBOURHOOD_DEPTH = 4;
const WANTED = ['(', '-iname', '.env*', '-o', '-name', '*.flow', ')', '!', '-type', 'd', '-print0'];

/** Searches that are too slow to repeat for each command of a run. */
const recent = new LRUCache<string, Promise<string[]>>({ max: 100, ttl: 60_000 });

interface Search {
  running: Promise<string[]>;
  next?: Promise<string[]>;
}

const searches = new Map<string, Search>();

/** The policy's rules, with one more for each file that it knows only by name. `added` are a job's own rules. */
export async function survey(policy: Policy, added: Rule[] = []): Promise<Rule[]> {
  const { cwd, repository, scratch, variables } = policy.site;
  const roots = outermost([...policy.roots, repository?.root ?? cwd]);
  const neighbourhood = [userHome(variables), ...roots.map((root) => dirname(root))].filter(
    (path) => path !== '/',
  );
  const nearby = [
    '-maxdepth',
    String(NEIGHBOURHOOD_DEPTH),
    ...WANTED,
    '-o',
    ...skipping('.*', 'node_modules', 'Library'),
  ];
  // Skills and scripts are opened inside a hidden folder, where no other search goes.
  const config = realPath(claudeFolder(variables));
  const opened = [...policy.rules, ...added]
    .filter(({ path, access }) => access === 'read' && isWithin(path, config) && entryAt(path)?.isDirectory())
    .map(({ path }) => path);
  const [fresh, ...cached] = await Promise.all([
    findAnew([...roots, ...skipping('.git', 'node_modules'), '-o', ...WANTED]),
    findOnce(scratch.path, [...roots, ...skipping('.git'), '-o', ...WANTED]),
    ...[...new Set(opened)].map((folder) =>
      findOnce(scratch.path, [folder, ...skipping('.git', 'node_modules'), '-o', ...WANTED]),
    ),
    ...[...new Set(neighbourhood)].map((folder) =>
      findOnce(scratch.path, [folder, '-mindepth', '1', ...nearby]),
    ),
  ]);
  const above = ancestorsOf(cwd).map((folder) => join(folder, '.env'));
  const files = (paths: string[]): string[] =>
    [...new Set(paths)].map((path) => realPath(path)).filter((path) => entryAt(path)?.isFile());

  const flows = fresh.filter(isFlowFile);
  // One with no flow may be for the project's own code. It gets no placeholder, which setuptools would take for a package.
  const flowFolders = policy.flowFolders.filter((folder) => flows.some((flow) => isWithin(flow, folder)));
  const fixed = [...files(flows), ...flowFolders].filter((path) => accessTo(path, policy.rules) === 'write');
  const guarded = policy.rules.filter(({ path, access }) => access !== 'write' && entryAt(path));
  return inOrder([
    ...policy.rules,
    ...rulesFor(
      'write',
      foldersToPin(
        guarded.map(({ path }) => path),
        policy.rules,
      ),
    ),
    ...rulesFor('read', fixed),
    ...rulesFor(
      'none',
      files([...fresh, ...cached.flat(), ...above].filter(isEnvFile)).filter(
        (path) => !policy.isOpened(path),
      ),
    ),
  ]);
}

function outermost(folders: string[]): string[] {
  const unique = [...new Set(folders)];
  return unique.filter((folder) => !unique.some((other) => other !== folder && isWithin(folder, other)));
}

function skipping(...names: string[]): string[] {
  return ['(', ...names.flatMap((name) => ['-o', '-name', name]).slice(1), ')', '-prune'];
}

function findOnce(run: string, args: string[]): Promise<string[]> {
  const key = [run, ...args].join('\0');
  const found = recent.get(key) ?? find(args);
  recent.set(key, found);
  return found;
}

/** Commands that come while the same search is under way share the next one. */
function findAnew(args: string[]): Promise<string[]> {
  const key = args.join('\0');
  const start = (): Promise<string[]> => {
    const search: Search = { running: find(args).finally(() => void (search.next ?? searches.delete(key))) };
    searches.set(key, search);
    return search.running;
  };
  const current = searches.get(key);
  return current ? (current.next ??= current.running.then(start, start)) : start();
}

/** Its exit code is of no use: any folder that vanishes or is another user's makes it 1. */
async function find(args: string[]): Promise<string[]> {
  const { stdout } = await outputOf('find', { args, cwd: '/', env: { PATH: SYSTEM_PATH } });
  return stdout.split('\0').filter(Boolean);
}
