import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { TenutoError } from '../../../project/errors';
import { Git } from '../../../storage/git/git';
import { bytesOf, joinedByNul, shown } from './names';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
export const LINK_MODE = 0o120000;

const TIMEOUT_MS = 5 * 60_000;
const BATCH_BYTES = 32 * 2 ** 20;

const SETTINGS = [
  'core.looseCompression=1',
  // An object that a power cut has left empty would spoil each later snapshot of that content.
  'core.fsync=loose-object,index',
  'core.fsyncMethod=batch',
  'core.protectNTFS=false',
];

/** These win over any `.gitattributes`, so that git stores the bytes that it finds. */
const ATTRIBUTES = '* -text -filter -ident -working-tree-encoding !eol !diff\n';

/** A file as it once was. `mode` has all its permissions, where git keeps only one. */
export interface Version {
  object: string;
  mode: number;
}

/** A side is absent where there was no file. */
export interface FileChange {
  name: string;
  before?: Version;
  after?: Version;
}

export class GitTimeout extends TenutoError {}

interface Call {
  input?: string;
  limit?: number;
  timeoutMs?: number;
}

/** Git with none of the user's settings, so that no program which they name can run. */
export class StoreGit {
  constructor(private readonly git: Git) {}

  /** It may use no transport, not even to fetch an object that a partial clone lacks. */
  static in(cwd: string, variables: Record<string, string>, locks: number[] = []): StoreGit {
    const env = {
      ...variables,
      LC_ALL: 'C',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_ALLOW_PROTOCOL: '',
    };
    return new StoreGit(new Git(cwd, env, locks).with(...SETTINGS));
  }

  /** `args` may start with options of git itself. */
  async run(args: string[], call: Call = {}): Promise<string> {
    return (await this.outputs(args, call)).stdout;
  }

  async outputs(args: string[], call: Call = {}): Promise<{ stdout: string; stderr: string }> {
    const { code, ...outputs } = await this.attempt(args, call);
    if (code !== 0) throw new TenutoError(`git failed: ${shown(outputs.stderr).trim().slice(-300)}`);
    return outputs;
  }

  async attempt(args: string[], { timeoutMs = TIMEOUT_MS, ...call }: Call = {}): ReturnType<Git['attempt']> {
    const began = Date.now();
    const result = await this.git.attempt(args, { ...call, timeoutMs, encoding: 'latin1' });
    if (result.code === null && Date.now() - began >= timeoutMs)
      throw new GitTimeout(`git took more than ${timeoutMs / 1000} s over it`);
    return result;
  }
}

/** The git objects of all snapshots. Folders share them, so a new worktree adds next to nothing. */
export class Objects {
  readonly path: string;
  readonly git: StoreGit;
  /** A git folder that never has an index. */
  readonly bare: string;

  /** Git inherits `locks`, so one that outlives this process keeps others out. */
  constructor(homePath: string, PATH: string, locks: number[] = []) {
    this.path = storePath(homePath);
    this.bare = makeGitFolder(join(this.path, 'bare'));
    const objects = join(this.path, 'objects');
    mkdirSync(objects, { recursive: true });
    this.git = StoreGit.in(this.path, { PATH, GIT_OBJECT_DIRECTORY: objects }, locks);
  }

  run(args: string[], call?: Call): Promise<string> {
    return this.git.run([`--git-dir=${this.bare}`, ...args], call);
  }

  /** With git's own modes. */
  async filesIn(tree: string): Promise<Map<string, Version>> {
    const listing = await this.run(['ls-tree', '-r', '-z', tree]);
    return new Map(
      [...listing.matchAll(/(\d+) blob (\w+)\t([^\0]+)\0/g)].map(([, mode = '', object = '', name = '']) => [
        name,
        { object, mode: parseInt(mode, 8) },
      ]),
    );
  }

  /** With git's own modes. */
  async compare(from: string, to: string): Promise<FileChange[]> {
    if (from === to) return [];
    const listing = await this.run(['diff-tree', '-r', '-z', '--no-renames', from, to]);
    const version = (mode = '', object = ''): Version | undefined =>
      Number(mode) ? { object, mode: parseInt(mode, 8) } : undefined;
    return [...listing.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map((found) => ({
      name: found[5] ?? '',
      before: version(found[1], found[3]),
      after: version(found[2], found[4]),
    }));
  }

  /** Throws if one is missing. */
  async sizesOf(objects: string[]): Promise<number[]> {
    const listing = await this.run(['cat-file', '--batch-check'], { input: objects.join('\n') });
    if (listing.includes(' missing')) throw new TenutoError(`the snapshots in ${this.path} are damaged`);
    return [...listing.matchAll(/ (\d+)\n/g)].map(([, size]) => Number(size));
  }

  /** In order, and only a batch is in memory at once. */
  async *contents(objects: string[]): AsyncGenerator<Buffer> {
    const sizes = await this.sizesOf(objects);
    for (let start = 0, end = 0; start < objects.length; start = end) {
      for (let bytes = 0; end < objects.length && bytes < BATCH_BYTES; end++) bytes += sizes[end] ?? 0;
      const input = objects.slice(start, end).join('\n');
      const batch = bytesOf(await this.run(['cat-file', '--batch='], { input }));
      let at = 0;
      for (const size of sizes.slice(start, end)) {
        // A newline stands on each side of the content.
        yield batch.subarray(at + 1, at + 1 + size);
        at += size + 2;
      }
    }
  }

  /** `ours` with the change from `base` to `theirs`. Nothing if they conflict, or one is no text. */
  merge(ours: string, base: string, theirs: string): Promise<string | undefined> {
    return this.inTempFolder(async (folder) => {
      const files: string[] = [];
      for await (const content of this.contents([ours, base, theirs])) {
        const file = join(folder, `${files.length}`);
        writeFileSync(file, content);
        files.push(file);
      }
      const { code, stdout } = await this.git.attempt([
        `--git-dir=${this.bare}`,
        'merge-file',
        '-p',
        ...files,
      ]);
      if (code !== 0) return undefined;
      return (await this.run(['hash-object', '-w', '--no-filters', '--stdin'], { input: stdout })).trim();
    });
  }

  /** A tree with only these files. */
  treeOf(files: [name: string, version: Version][]): Promise<string> {
    return this.inTempFolder(async (folder) => {
      const place = `--git-dir=${makeGitFolder(folder)}`;
      const entries = files.map(([name, { object, mode }]) => `${mode.toString(8)} ${object}\t${name}`);
      await this.git.run([place, 'update-index', '-z', '--index-info'], { input: joinedByNul(entries) });
      return (await this.git.run([place, 'write-tree'])).trim();
    });
  }

  private async inTempFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(this.path, 'temp-'));
    return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
  }
}

export function storePath(homePath: string): string {
  return join(homePath, 'snapshots');
}

/** All that git needs of one whose objects lie elsewhere. */
export function makeGitFolder(path: string): string {
  if (existsSync(join(path, 'refs'))) return path;
  mkdirSync(join(path, 'info'), { recursive: true, mode: 0o700 });
  writeFileSync(join(path, 'info', 'attributes'), ATTRIBUTES);
  writeFileSync(join(path, 'HEAD'), 'ref: refs/heads/none\n');
  mkdirSync(join(path, 'refs'), { recursive: true });
  return path;
}

export function isSame(left: Version | undefined, right: Version | undefined): boolean {
  return left?.object === right?.object && left?.mode === right?.mode;
}
