import type { Home } from '../storage/home';
import { removeUnusedIndexes } from './search/clean-up';
import { removeUnusedSnapshots } from './snapshots/clean-up';

/** Removes what the features keep in a home, and no longer need. */
export async function cleanUp(home: Home): Promise<void> {
  await removeUnusedSnapshots(home);
  await removeUnusedIndexes(home.path);
}
