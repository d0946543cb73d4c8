// The process that `process.ts` starts.
import { LRUCache } from 'lru-cache';
import { CodeIndex } from '../code-index';
import { GraphSource } from '../graph';
import { type Answers, ANSWERS, type Scene } from './answers';
import type { LookupName } from './definitions';
import type { Reply, Request } from './process';

/** A plan goes through many worktrees. */
const opened = new LRUCache<string, Pick<Scene, 'index' | 'graph'>>({
  max: 12,
  dispose: ({ index }) => void index.close(),
});

function answer<Name extends LookupName>(
  { name, input, asker }: Request<Name>,
  signal: AbortSignal,
): Promise<Answers[Name]> {
  const { place, root } = asker;
  const key = JSON.stringify([place, root]);
  let folder = opened.get(key);
  if (!folder) {
    const index = new CodeIndex(place, { root });
    folder = { index, graph: new GraphSource(index) };
    opened.set(key, folder);
  }
  return ANSWERS[name](input, { ...folder, asker, signal });
}

async function replyTo(request: Request): Promise<Reply> {
  const { id, timeoutMs } = request;
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    return { id, answer: await answer(request, signal) };
  } catch (error) {
    const unready = 'The index is not ready yet. The next search goes on with it; until then, use grep.';
    return { id, error: signal.aborted ? unready : (error as Error).message };
  }
}

process.on('message', (request: Request) => void replyTo(request).then((reply) => process.send?.(reply)));
process.on('disconnect', () => process.exit());
