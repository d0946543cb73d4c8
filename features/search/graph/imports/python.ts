import {
  folderOf,
  foldersAbove,
  join,
  nearestTo,
  remembered,
  type Resolution,
  type Resolver,
  type Tree,
} from './tree';

const ENDINGS = ['/__init__.py', '.py', '/__init__.pyi', '.pyi'];
const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];

/** The file of the module at a path such as `src/shop/cart`. */
export function pythonFileOf(tree: Tree, module: string): string | undefined {
  return ENDINGS.map((ending) => join(module + ending)).find(tree.has);
}

export function pythonResolver(tree: Tree): Resolver {
  const isPackage = (folder: string): boolean => tree.has(join(folder, '__init__.py'));
  const codeFolders = new Set(tree.paths.filter((path) => /\.pyi?$/.test(path)).flatMap(foldersAbove));
  const withSources = (folder: string): string[] =>
    [folder, join(folder, 'src')].filter((one) => codeFolders.has(one));
  const installable = PROJECT_FILES.flatMap((name) => tree.named(name))
    .map(folderOf)
    .flatMap(withSources);
  const packageParents = tree.named('__init__.py').map((path) => folderOf(folderOf(path)));
  const otherRoots = [...new Set(packageParents)].filter((folder) => !isPackage(folder));
  /** What would be on `sys.path`: a script's folder, the project's, and the projects that are installed from here. */
  const rootsFor = remembered((from) => [
    ...foldersAbove(from)
      .filter((folder) => folder === '.' || !isPackage(folder))
      .flatMap(withSources),
    ...installable,
  ]);

  function at(module: string, member: string | undefined): Resolution | undefined {
    const file = (member && pythonFileOf(tree, join(module, member))) ?? pythonFileOf(tree, module);
    return file ? { files: [file], module } : undefined;
  }

  return (from, { module, member }) => {
    const name = module.replace(/^\.+/, '');
    const dots = module.length - name.length;
    const path = name.replaceAll('.', '/');
    if (dots > 0) return at(join(folderOf(from), '../'.repeat(dots - 1), path), member);
    const under = (roots: string[]): Resolution[] =>
      roots
        .flatMap((root) => at(join(root, path), member) ?? [])
        .filter(({ files }) => files[0] !== from || member);
    const [found] = under(rootsFor(from));
    if (found) return found;
    const [likely] = nearestTo(from, under(otherRoots), ({ files }) => files[0] ?? '');
    return likely && { ...likely, isGuess: true };
  };
}
