import { Hono } from 'hono';
import { findNodes } from '../../../features/search/graph/find';
import { viewOf } from '../../../features/search/graph/view';
import { locatedItemOf } from '../../../features/search/graph/view/atlas';
import type { Tenuto } from '../../../index';
import { Atlases } from '../atlases';

const MOST_FOUND = 12;

export function codeRoutes(tenuto: Tenuto): Hono {
  const atlases = new Atlases(tenuto);
  return new Hono()
    .get('/', async ({ req }) => {
      const { run, chosen, focus } = req.query();
      const { open = [], more = [] } = req.queries();
      const { atlas, changes, notes } = await atlases.of(run);
      return Response.json({ ...viewOf(atlas, { open, more, chosen, focus, changes }), notes });
    })
    .get('/find', async ({ req }) => {
      const { run, text = '' } = req.query();
      const { atlas } = await atlases.of(run);
      const found = findNodes(atlas.graph, text, MOST_FOUND);
      return Response.json(found.map((node) => locatedItemOf(atlas.placeOf(node))));
    });
}
