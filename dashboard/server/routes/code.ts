import { Hono } from 'hono';
import { LRUCache } from 'lru-cache';
import { CodeIndex } from '../../../features/search';
import { GraphSource } from '../../../features/search/graph';
import { findNodes } from '../../../features/search/graph/find';
import { viewOf } from '../../../features/search/graph/view';
import { Atlas, locatedItemOf } from '../../../features/search/graph/view/atlas';
import type { Change } from '../../../features/search/graph/view/shapes';
import type { Tenuto } from '../../../index';
import { changesOf } from '../run-changes';

const MOST_FOUND = 12;
/** Runs of other projects, and in worktrees, have graphs of their own. */
const MOST_GRAPHS = 3;

interface Kept {
  index: CodeIndex;
  source: GraphSource;
  atlas?: Atlas;
}

export function codeRoutes(tenuto: Tenuto): Hono {
  const kept = new LRUCache<string, Kept>({ max: MOST_GRAPHS, dispose: ({ index }) => void index.close() });

  async function atlasFor(run?: string): Promise<{ atlas: Atlas; changes?: Change[] }> {
    const { workspace } = tenuto;
    const changed = run ? await changesOf(tenuto, run) : undefined;
    const { project = workspace.project, root = project, changes } = changed ?? {};
    let one = kept.get(root);
    if (!one) {
      const index = new CodeIndex(project === workspace.project ? workspace : workspace.at(project), {
        root,
      });
      kept.set(root, (one = { index, source: new GraphSource(index) }));
    }
    const deleted = changes?.filter(({ status }) => status === 'deleted').map(({ path }) => path);
    const graph = await one.source.graph({ deleted });
    if (one.atlas?.graph !== graph) one.atlas = new Atlas(graph);
    return { atlas: one.atlas, changes };
  }

  return new Hono()
    .get('/', async ({ req }) => {
      const { run, chosen, focus } = req.query();
      const { atlas, changes } = await atlasFor(run);
      const { open = [], more = [] } = req.queries();
      return Response.json(viewOf(atlas, { open, more, chosen, focus, changes }));
    })
    .get('/find', async ({ req }) => {
      const { run, text = '' } = req.query();
      const { atlas } = await atlasFor(run);
      return Response.json(
        findNodes(atlas.graph, text, MOST_FOUND).map((node) => locatedItemOf(atlas.placeOf(node))),
      );
    });
}
