import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { append } from '../../../../dsl/lists';
import { folderOf, foldersAbove, join, nearestTo, type Tree } from './tree';

const text = z.string().optional().catch(undefined);
const versions = z.record(z.string(), z.string()).catch({});
const members = z.object({ packages: z.array(z.string()) }).transform(({ packages }) => packages);

const packageSchema = z.object({
  name: text,
  source: text,
  types: text,
  typings: text,
  module: text,
  main: text,
  exports: z.unknown().optional(),
  imports: z.unknown().optional(),
  workspaces: z.union([z.array(z.string()), members]).catch([]),
  dependencies: versions,
  devDependencies: versions,
});

export type Package = z.infer<typeof packageSchema> & { folder: string };

/** The project's own npm packages, found without `node_modules`, which may not be there. */
export class NpmPackages {
  private readonly byFolder = new Map<string, Package>();
  private readonly members = new Map<string, Package[]>();

  constructor(tree: Tree) {
    for (const path of tree.named('package.json')) {
      const manifest = tree.manifest(path, packageSchema);
      if (manifest) this.byFolder.set(folderOf(path), { ...manifest, folder: folderOf(path) });
    }
    const all = [...this.byFolder.values()];
    const lists = [
      ...all.map(({ folder, workspaces }) => ({ folder, globs: workspaces })),
      ...[...tree.named('pnpm-workspace.yaml'), ...tree.named('lerna.json')].map((path) => ({
        folder: folderOf(path),
        globs: tree.manifest(path, members, parseYaml) ?? [],
      })),
    ];
    const isMember = picomatch(
      lists.flatMap(({ folder, globs }) =>
        globs.filter((glob) => glob[0] !== '!').map((glob) => join(folder, glob)),
      ),
    );
    for (const one of all) if (one.name && isMember(one.folder)) append(this.members, one.name, one);
  }

  around(file: string): Package[] {
    return foldersAbove(file).flatMap((folder) => this.byFolder.get(folder) ?? []);
  }

  /** For `@scope/name/sub`, the package and `./sub`. */
  find(from: string, specifier: string): { found: Package; subpath: string } | undefined {
    const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const found = this.named(from, name);
    return found && { found, subpath: `.${rest}` };
  }

  private named(from: string, name: string): Package | undefined {
    for (const one of this.around(from)) {
      if (one.name === name && one.exports) return one;
      const version = one.dependencies[name] ?? one.devDependencies[name];
      const linked = /^(?:file:|link:|workspace:(?=\.))(.+)/.exec(String(version))?.[1];
      if (linked) return this.byFolder.get(join(one.folder, linked));
    }
    return nearestTo(from, this.members.get(name) ?? [], ({ folder }) => folder)[0];
  }
}

/** The entry of `paths`, `exports` or `imports` that fits best, and what its `*` stands for. */
export function bestMatch<T>(table: Record<string, T>, name: string): [T, star: string] | undefined {
  if (Object.hasOwn(table, name)) return [table[name] as T, ''];
  let best: [T, string] | undefined;
  let longest = -1;
  for (const [pattern, value] of Object.entries(table)) {
    const [before = '', after] = pattern.split('*');
    if (after === undefined || before.length <= longest || name.length < pattern.length - 1) continue;
    if (!name.startsWith(before) || !name.endsWith(after)) continue;
    [best, longest] = [[value, name.slice(before.length, name.length - after.length)], before.length];
  }
  return best;
}

/** The targets that a package's `exports` or `imports` give for a name, best first. */
export function targetsIn(map: unknown, name: string, conditions: string[]): string[] {
  const isTable = isRecord(map) && Object.keys(map).some((key) => /^[.#]/.test(key));
  const [entry, star = ''] = bestMatch(isTable ? map : { '.': map }, name) ?? [];
  const flatten = (value: unknown): string[] => {
    if (typeof value === 'string') return [value.replaceAll('*', () => star)];
    if (Array.isArray(value)) return value.flatMap(flatten);
    return Object.entries(isRecord(value) ? value : {}).flatMap(([condition, inner]) =>
      conditions.includes(condition) ? flatten(inner) : [],
    );
  };
  return flatten(entry);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
