import { existsSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { join } from 'node:path';
import type { Variables } from '../../project/variables';
import { readJson } from '../../storage/files';
import { Lock } from '../../storage/lock';
import { jobSchema } from './background';
import { LocalModel } from './embeddings/model-source';
import { worthOf } from './ranking/paths';
import { parseQuery } from './ranking/query';
import type { IndexedFile } from './store/folder';
import { OpenIndex } from './store/open-index';

const CHECK_MS = 1_000;

async function main(): Promise<void> {
  setPriority(constants.priority.PRIORITY_LOW);
  const { root, homePath, model: setting } = jobSchema.parse(readJson('state.json'));
  const index = await OpenIndex.open(homePath, root);
  const stop = new AbortController();
  const { signal } = stop;
  const end = (): void => {
    // This ends npm too, if it is running.
    stop.abort();
    process.exit();
  };
  process.on('SIGINT', end);
  setInterval(() => (existsSync(root) && index.store.db.isCurrent) || end(), CHECK_MS).unref();

  const model = new LocalModel(homePath, setting, process.env as Variables);
  const isWanted = ['ready', 'absent'].includes(model.state().state);
  const embedder = isWanted && model.load({ signal }).catch((error: unknown) => console.error(error));
  await index.parses.ensure(index.folder.files());
  const loaded = await embedder;
  if (!loaded) return;
  // Many worktrees may be waiting, and most of their files are the same.
  await Lock.during(join(homePath, 'search', 'embedding.lock'), () =>
    index.embeddings(loaded.id).ensure(sourcesFirst(index.folder.files()), loaded),
  );
}

function sourcesFirst(files: IndexedFile[]): IndexedFile[] {
  const query = parseQuery('');
  const worths = new Map(files.map((file) => [file, worthOf(file.path, query)]));
  return files.sort((one, other) => (worths.get(other) ?? 0) - (worths.get(one) ?? 0));
}

void main();
