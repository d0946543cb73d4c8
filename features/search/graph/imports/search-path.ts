import { folderOf, foldersAbove, join, nameOf, nearestTo, type Resolver, type Tree } from './tree';

// C's includes and Ruby's requires follow a search path that only the build knows. The usual places count as sure.

function inUsualPlace(tree: Tree, from: string, name: string, folders: string[]): string | undefined {
  const places = foldersAbove(from).flatMap((above) => folders.map((folder) => join(above, folder, name)));
  return places.find((place) => place !== from && tree.has(place));
}

function endingIn(tree: Tree, from: string, ending: string): string[] {
  const files = tree
    .named(nameOf(ending))
    .filter((path) => path !== from && `/${path}`.endsWith(`/${ending}`));
  return nearestTo(from, files, (path) => path);
}

export function includeResolver(tree: Tree): Resolver {
  return (from, { module, form }) => {
    // `<time.h>` is not the project's `time.h` next door.
    const mayBeOwn = form === 'relative' || module.includes('/');
    const file = inUsualPlace(tree, from, module, mayBeOwn ? ['.', 'include', 'src'] : ['include']);
    if (file) return { files: [file] };
    const files = endingIn(tree, from, mayBeOwn ? module : `include/${module}`);
    return files.length > 0 ? { files, isGuess: true } : undefined;
  };
}

export function rubyResolver(tree: Tree): Resolver {
  return (from, { module, form }) => {
    const name = module.endsWith('.rb') ? module : `${module}.rb`;
    if (form === 'relative') {
      const file = join(folderOf(from), name);
      return tree.has(file) ? { files: [file] } : undefined;
    }
    const file = inUsualPlace(tree, from, name, name.startsWith('.') ? ['.'] : ['lib', 'test', 'spec']);
    if (file) return { files: [file] };
    const files = endingIn(tree, from, `lib/${name}`);
    return files.length > 0 ? { files, isGuess: true } : undefined;
  };
}
