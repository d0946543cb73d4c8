import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import type { Import } from '../facts/shapes';
import { folderOf, join, type Resolution, type Tree } from './tree';

const cargoSchema = z.object({
  package: z.object({ name: z.string() }),
  lib: z.object({ name: z.string().optional(), path: z.string().optional() }).optional(),
});

/** The root file of each of the project's libraries, by the name that code calls it. */
export function cratesIn(tree: Tree): Map<string, string> {
  const crates = new Map<string, string>();
  for (const path of tree.named('Cargo.toml')) {
    const cargo = tree.manifest(path, cargoSchema, parseToml);
    const root = join(folderOf(path), cargo?.lib?.path ?? 'src/lib.rs');
    if (cargo && tree.has(root))
      crates.set((cargo.lib?.name ?? cargo.package.name).replaceAll('-', '_'), root);
  }
  return crates;
}

/** The file of `mod name;`, which stands inside the modules `inline`. */
export function rustModule(
  tree: Tree,
  from: string,
  { module, form }: Import,
  inline: string[],
): Resolution | undefined {
  // A crate's root and a `mod.rs` have their modules beside them. Any other file has a folder for them.
  const folders = /(^|\/)(mod|lib|main)\.rs$/.test(from)
    ? [folderOf(from)]
    : [from.slice(0, -3), folderOf(from)];
  const places =
    form === 'relative'
      ? [join(folderOf(from), ...inline, module)]
      : folders.flatMap((folder) =>
          [`${module}.rs`, `${module}/mod.rs`].map((name) => join(folder, ...inline, name)),
        );
  const file = places.find((place) => place !== from && tree.has(place));
  return file === undefined ? undefined : { files: [file] };
}
