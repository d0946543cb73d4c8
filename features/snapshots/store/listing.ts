import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { digest } from '../../../storage/digest';
import { bytesOf, isCovered, nameOf, splitAtNul } from './names';
import { type Objects, StoreGit } from './objects';

const LISTING_MS = 60_000;
const MAX_SETTINGS_BYTES = 2 ** 20;

/** A folder that has snapshots, with all that it takes to make one. */
export const siteSchema = z.object({
  root: z.string(),
  /** Where git is found. No agent can write there. */
  PATH: z.string(),
  /** The user's own list of what git ignores everywhere. */
  excludesFile: z.string(),
  /** The names that the sandbox hides, with no last slash. */
  hidden: z.array(z.string()),
  /** Where the sandbox puts an empty file while a command runs. */
  placeholders: z.array(z.string()),
  /** The user's rules about reading files, and what their paths start from. */
  denied: z
    .object({
      rules: z.array(
        z.object({
          text: z.string(),
          tool: z.string(),
          specifier: z.string().optional(),
          file: z.string(),
          root: z.string(),
        }),
      ),
      workplace: z.object({
        cwd: z.string(),
        project: z.string(),
        variables: z.object({ HOME: z.string() }),
        isInWorktree: z.boolean(),
      }),
    })
    .optional(),
});

export type Site = z.infer<typeof siteSchema>;

export interface Listing {
  files: Set<string>;
  /** Also the folders that could not be read. */
  ignored: Set<string>;
  /** Those in the index of the repository at the root. */
  tracked: string[];
}

const trackedByIndex = new LRUCache<string, string[]>({
  maxSize: 500_000,
  sizeCalculation: (names) => names.length + 1,
});

/** The files that git tracks or would add, in submodules and other nested repositories too. */
export async function listFiles(objects: Objects, site: Site, gitFolder: string): Promise<Listing> {
  const listing: Listing = { files: new Set(), ignored: new Set(), tracked: [] };
  const hidden = new Set(site.hidden.map((name) => `${name}/`));
  const pending = [''];
  for (const prefix of pending) {
    const folder = join(site.root, bytesOf(prefix).toString());
    // With no index, git lists every file and looks at none of them.
    const where = ['-C', folder, `--git-dir=${objects.bare}`, '--work-tree=.'];
    const excludes = ['-c', `core.excludesFile=${excludesFor(site, prefix, folder, gitFolder)}`];
    const [{ stdout, stderr }, tracked] = await Promise.all([
      objects.git.outputs(
        [...where, ...excludes, 'status', '--porcelain', '-z', '-uall', '--ignored=matching'],
        {
          timeoutMs: LISTING_MS,
        },
      ),
      trackedIn(folder, site),
    ]);
    for (const entry of splitAtNul(stdout)) {
      const name = prefix + entry.slice(3);
      if (entry.startsWith('!')) listing.ignored.add(name);
      else if (!name.endsWith('/')) listing.files.add(name);
      // A program's argument can hold only UTF-8.
      else if (isUtf8(bytesOf(name)) && !isCovered(name, hidden)) pending.push(name);
      else listing.ignored.add(name);
    }
    if (prefix === '') listing.tracked = tracked;
    for (const name of tracked) {
      const whole = prefix + name;
      if (!listing.files.has(whole) && isCovered(whole, listing.ignored)) listing.files.add(whole);
    }
    for (const [, name] of stderr.matchAll(/could not open directory '(.*?\/)': /gs))
      listing.ignored.add(prefix + name);
  }
  return listing;
}

/** The commit that is checked out in a repository's root. */
export async function headOf({ root, PATH }: Site): Promise<string | undefined> {
  if (!gitFolderIn(root)) return undefined;
  const { stdout } = await repositoryAt(root, PATH, ['rev-parse', '--verify', '--quiet', 'HEAD']);
  return stdout.trim() || undefined;
}

/** The branch that is checked out there. */
export function branchIn(root: string): string | undefined {
  const gitFolder = gitFolderIn(root);
  return gitFolder && /^ref: refs\/heads\/(.+)/.exec(smallFile(join(gitFolder, 'HEAD')).toString())?.[1];
}

/** Only for commands that read the index or the commits. They look at no file, so they start no filter. */
export function repositoryAt(root: string, PATH: string, args: string[]): ReturnType<StoreGit['attempt']> {
  const where = ['--git-dir=.git', '--work-tree=.', '--no-replace-objects'];
  return StoreGit.in(root, { PATH }).attempt([...where, ...args], { timeoutMs: LISTING_MS });
}

/** Nothing if `folder` is not a repository's root. */
export function gitFolderIn(folder: string): string | undefined {
  const entry = join(folder, '.git');
  const link = /^gitdir: (.+)/.exec(smallFile(entry).toString())?.[1];
  const target = link ? resolve(folder, link) : entry;
  return existsSync(join(target, 'HEAD')) ? realpathSync(target) : undefined;
}

async function trackedIn(folder: string, { PATH }: Site): Promise<string[]> {
  const gitFolder = gitFolderIn(folder);
  const index = gitFolder && statSync(join(gitFolder, 'index'), { throwIfNoEntry: false });
  if (!index || !index.isFile()) return [];
  const key = [gitFolder, index.ino, index.size, index.ctimeMs].join();
  const known = trackedByIndex.get(key);
  if (known) return known;
  // A repository that an agent has broken tracks nothing, and its files are needed all the more.
  const { code, stdout } = await repositoryAt(folder, PATH, ['ls-files', '-z']);
  if (code === 0) trackedByIndex.set(key, splitAtNul(stdout));
  return trackedByIndex.get(key) ?? splitAtNul(stdout);
}

/** One file with the patterns that are in no `.gitignore`. The hidden folders are there to spare git the walk. */
function excludesFor({ excludesFile, hidden }: Site, prefix: string, folder: string, into: string): string {
  const own = gitFolderIn(folder);
  const shared = own && resolve(own, smallFile(join(own, 'commondir')).toString().trim());
  const lists = [excludesFile, ...(shared ? [join(shared, 'info', 'exclude')] : [])].map((file) =>
    smallFile(file).toString('latin1').replace(nameOf('\ufeff'), ''),
  );
  const patterns = hidden
    .filter((name) => name.startsWith(prefix) && !name.includes('\n'))
    .map((name) => `/${name.slice(prefix.length).replace(/[\\*?[ ]/g, '\\$&')}`);
  const file = join(into, `excludes-${digest(prefix, 16)}`);
  const content = bytesOf([...lists, ...patterns, ''].join('\n'));
  if (!smallFile(file).equals(content)) writeFileSync(file, content);
  return file;
}

/** Empty unless it is an ordinary file that can be read. A named pipe would wait for ever. */
function smallFile(path: string): Buffer {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_SETTINGS_BYTES ? readFileSync(path) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  }
}
