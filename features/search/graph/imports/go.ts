import { folderOf, foldersAbove, isIn, join, remembered, type Resolver, type Tree } from './tree';

interface Module {
  name: string;
  folder: string;
}

/** An import names a package, which is all of a folder's files but its tests. */
export function goResolver(tree: Tree, packageOf: (path: string) => string | undefined): Resolver {
  /** The module itself, and those that it replaces by folders. */
  const modulesAt = remembered((folder): Module[] => {
    const text = tree.read(join(folder, 'go.mod')).replace(/\/\/.*|"/g, '');
    const name = /^\s*module\s+(\S+)/m.exec(text)?.[1];
    const replaced = [...text.matchAll(/^\s*(?:replace\s+)?(\S+)(?: +v\S+)? +=> +(\.\S*)/gm)].map(
      ([, old = '', path = '']) => ({ name: old, folder: join(folder, path) }),
    );
    return name ? [{ name, folder }, ...replaced] : [];
  });
  const all = tree.named('go.mod').flatMap((path) => modulesAt(folderOf(path)).slice(0, 1));
  const filesOf = remembered((folder) =>
    tree.directlyIn(folder).filter((path) => {
      // A program cannot be imported. One in a library's folder is a generator that a build tag keeps out.
      const name = packageOf(path);
      return name && name !== 'main' && !/_test\.go$|(^|\/)[_.][^/]*$/.test(path);
    }),
  );
  const rootOf = remembered(
    (from) => foldersAbove(from).find((folder) => modulesAt(folder).length > 0) ?? '.',
  );

  return (from, { module }) => {
    const root = rootOf(from);
    const folders = [...modulesAt(root), ...all]
      .filter(({ name }) => isIn(module, name))
      .sort((a, b) => b.name.length - a.name.length)
      .map(({ name, folder }) => join(folder, module.slice(name.length)));
    const folder = [...folders, join(root, 'vendor', module)].find((one) => filesOf(one).length > 0);
    return folder === undefined ? undefined : { files: filesOf(folder), module: folder };
  };
}
