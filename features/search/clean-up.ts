import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { namesIn } from '../../storage/files';
import { isDamage } from './store/database';
import { databaseIn, searchFolder } from './store/location';
import { Store } from './store/store';

/** Removes the indexes of folders that are gone, and those of other formats. */
export async function removeUnusedIndexes(homePath: string): Promise<void> {
  const indexes = searchFolder(homePath, 'indexes');
  for (const folder of namesIn(indexes).map((name) => join(indexes, name))) {
    const file = databaseIn(folder);
    if (existsSync(file)) await tidy(await Store.open(folder));
    const others = namesIn(folder).filter(
      (name) => name.includes('.sqlite') && !name.startsWith(basename(file)),
    );
    const unused = existsSync(file) ? others.map((name) => join(folder, name)) : [folder];
    for (const path of unused) rmSync(path, { recursive: true, force: true });
  }
}

async function tidy(store: Store): Promise<void> {
  try {
    await store.updating(async () => {
      store.removeUnneeded();
      if (store.roots().length === 0) await store.discard();
    });
  } catch (error) {
    if (!isDamage(error)) throw error;
    await store.discard();
  } finally {
    store.db.close();
  }
}
