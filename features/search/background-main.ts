import { existsSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import type { Variables } from '../../project/variables';
import { Background, type Job } from './background';
import { LocalModel } from './embeddings/model-source';
import { worthOf } from './ranking/paths';
import { parseQuery } from './ranking/query';
import type { IndexedFile } from './store/folder';
import { OpenIndex } from './store/open-index';

/** Folders take turns, so that a small one does not wait for a large one. */
const FILES_IN_A_TURN = { parsed: 200, embedded: 10 };

const [homePath = ''] = process.argv.slice(2);
const background = new Background(homePath);
const stop = new AbortController();

async function main(): Promise<void> {
  setPriority(constants.priority.PRIORITY_LOW);
  process.on('SIGINT', () => {
    // This ends npm too, if it is running.
    stop.abort();
    process.exit();
  });
  const begun = new Map<string, AsyncGenerator<void>>();
  for (;;) {
    const jobs = background.jobs();
    for (const [root, work] of begun)
      if (!jobs.some((job) => job.root === root) && begun.delete(root)) await work.return(undefined);
    if (jobs.length === 0) await endIfIdle();
    for (const job of jobs) {
      const work = begun.get(job.root) ?? workOn(job);
      begun.set(job.root, work);
      const turn = await work.next().catch((error: unknown) => console.error(error));
      if (turn?.done === false) continue;
      begun.delete(job.root);
      background.remove(job.root);
    }
  }
}

/** It ends while it holds the lock that `add` takes, so no job is added unseen. */
function endIfIdle(): Promise<void> {
  if (!existsSync(background.daemon.folder)) process.exit();
  return background.daemon.exclusively(() =>
    background.jobs().length > 0 ? Promise.resolve() : process.exit(),
  );
}

async function* workOn({ root, model: setting }: Job): AsyncGenerator<void> {
  if (!existsSync(root)) return;
  const index = await OpenIndex.open(homePath, root);
  function* turns(files: IndexedFile[], size: number): Generator<IndexedFile[]> {
    for (let at = 0; at < files.length && existsSync(root) && index.store.db.isCurrent; at += size)
      yield files.slice(at, at + size);
  }
  try {
    for (const files of turns(index.parses.missing(index.folder.files()), FILES_IN_A_TURN.parsed))
      yield await index.parses.ensure(files);
    const model = new LocalModel(homePath, setting, process.env as Variables);
    if (!['ready', 'absent'].includes(model.state().state)) return;
    const embedder = await model.load({ signal: stop.signal });
    const embeddings = index.embeddings(embedder.id);
    for (const files of turns(
      sourcesFirst(embeddings.missing(index.folder.files())),
      FILES_IN_A_TURN.embedded,
    ))
      yield await embeddings.ensure(files, embedder);
  } finally {
    index.store.db.close();
  }
}

function sourcesFirst(files: IndexedFile[]): IndexedFile[] {
  const query = parseQuery('');
  const worths = new Map(files.map((file) => [file, worthOf(file.path, query)]));
  return files.sort((one, other) => (worths.get(other) ?? 0) - (worths.get(one) ?? 0));
}

void main();
