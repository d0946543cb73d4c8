import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { bestMatch, NpmPackages, type Package, targetsIn } from './npm-packages';
import { folderOf, isIn, join, type Resolution, type Resolver, type Tree } from './tree';
import { type TsConfig, TsConfigs } from './tsconfig';

const TYPED = ['.ts', '.tsx', '.d.ts'];
const UNTYPED = ['.js', '.jsx'];
/** No compiler tries these, but Node and bundlers do. */
const OTHERS = ['.mjs', '.mts', '.cjs', '.cts', '.json', '.vue', '.svelte'];
const SOURCES_OF: Record<string, string[]> = {
  '.js': [...TYPED, ...UNTYPED],
  '.jsx': ['.tsx', '.ts', '.d.ts', '.jsx', '.js'],
  '.mjs': ['.mts', '.d.mts', '.mjs'],
  '.cjs': ['.cts', '.d.cts', '.cjs'],
};
const BUILT_EXTENSION = /(\.d)?\.[cm]?[jt]s$/;
const BUILT_FOLDER = /^(dist|lib|build|out|esm|cjs)(\/(esm?|cjs|types|src))?\//;

/** TypeScript's and Node's rules. */
export function scriptResolver(tree: Tree): Resolver {
  const packages = new NpmPackages(tree);
  const configs = new TsConfigs(tree, (from, name) => {
    const { found, subpath = '' } = packages.find(from, name) ?? {};
    return found && join(found.folder, targetsIn(found.exports, subpath, ['default'])[0] ?? subpath);
  });

  function asFile(path: string, isTyped: boolean): string | undefined {
    // What runs is the JavaScript, whatever declarations lie beside it.
    if (!isTyped && tree.has(path)) return path;
    const extension = posix.extname(path);
    const stem = path.slice(0, path.length - extension.length);
    const added = isTyped ? [...TYPED, ...UNTYPED, ...OTHERS] : [...UNTYPED, ...TYPED, ...OTHERS];
    const swapped = (SOURCES_OF[extension] ?? []).map((source) => stem + source);
    return [...swapped, path].find(tree.has) ?? added.map((one) => path + one).find(tree.has);
  }

  function asFolder(path: string, isTyped: boolean): string | undefined {
    const manifest = tree.has(join(path, 'package.json'))
      ? packages.around(join(path, 'index'))[0]
      : undefined;
    const entries = manifest ? entriesOf(manifest).flatMap((entry) => [entry, `${entry}/index`]) : [];
    return firstOf([...entries, 'index'], (entry) => asFile(join(path, entry), isTyped));
  }

  const load = (path: string, isTyped = true): string | undefined =>
    asFile(path, isTyped) ?? asFolder(path, isTyped);

  /** A package's entry is mostly built and ignored, so this finds the source that it is built from. */
  function sourceOf({ folder }: Package, target: string): string | undefined {
    const built = join(folder, target);
    const { outDir, rootDir } = configs.at(join(folder, 'tsconfig.json'));
    const inner = outDir && isIn(built, outDir) ? posix.relative(outDir, built) : undefined;
    const names = [inner ?? [], join(target).replace(BUILT_FOLDER, '')].flat();
    const roots = [rootDir ?? [], join(folder, 'src'), folder].flat();
    const places = names.flatMap((name) =>
      roots.map((root) => join(root, name.replace(BUILT_EXTENSION, ''))),
    );
    return load(built) ?? firstOf(places, (place) => asFile(place, true) ?? asFile(`${place}/index`, true));
  }

  function inPackage(from: string, name: string, conditions: string[]): Resolution | undefined {
    if (name.startsWith('#')) {
      const [own] = packages.around(from);
      return (
        own && only(firstOf(targetsIn(own.imports, name, conditions), (target) => sourceOf(own, target)))
      );
    }
    const { found, subpath = '' } = packages.find(from, name) ?? {};
    if (!found) return undefined;
    const plain = subpath === '.' ? [...entriesOf(found), 'index'] : [subpath];
    const targets = found.exports ? targetsIn(found.exports, subpath, conditions) : plain;
    const file = firstOf(targets, (target) => sourceOf(found, target));
    const likely = file ?? load(join(found.folder, 'src', subpath));
    return likely === undefined ? undefined : { files: [likely], isGuess: !file };
  }

  return (from, { module, form }) => {
    const name = module.replace(/(?<=.)\?.*$/, '');
    const isTyped = /\.[cm]?tsx?$/.test(from);
    const config = configs.governing(from);
    if (/^\.\.?(\/|$)/.test(name)) {
      const find = /(^|\/)\.{0,2}$/.test(name) ? asFolder : load;
      return only(firstOf(mirrorsOf(join(folderOf(from), name), config), (path) => find(path, isTyped)));
    }
    const mapped = firstOf(mappedBy(config, name), (path) => load(path, isTyped));
    if (mapped || isBuiltin(name)) return only(mapped);
    const conditions = [
      ...(config.customConditions ?? []),
      'source',
      'types',
      'node',
      form ?? 'import',
      'default',
    ];
    return inPackage(from, name, conditions);
  };
}

function entriesOf({ source, types, typings, main, module }: Package): string[] {
  return [source, types, typings, main, module].filter((entry) => entry !== undefined);
}

function mappedBy({ paths = {}, baseUrl, pathsFolder = '.' }: TsConfig, name: string): string[] {
  const [targets = [], star = ''] = bestMatch(paths, name) ?? [];
  const mapped = targets.map((target) =>
    join(
      target.startsWith('/') ? '.' : (baseUrl ?? pathsFolder),
      target.replace('*', () => star),
    ),
  );
  return baseUrl === undefined ? mapped : [...mapped, join(baseUrl, name)];
}

/** The folders of `rootDirs` count as one. */
function mirrorsOf(path: string, { rootDirs = [] }: TsConfig): string[] {
  const [root] = rootDirs.filter((one) => isIn(path, one)).sort((a, b) => b.length - a.length);
  return [path, ...(root ? rootDirs.map((other) => join(other, posix.relative(root, path))) : [])];
}

function firstOf(places: string[], find: (place: string) => string | undefined): string | undefined {
  for (const place of places) {
    const file = find(place);
    if (file) return file;
  }
  return undefined;
}

function only(file: string | undefined): Resolution | undefined {
  return file === undefined ? undefined : { files: [file] };
}
