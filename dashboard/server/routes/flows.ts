import { Hono } from 'hono';
import { z } from 'zod';
import { chartOf } from '../../../display/chart';
import { edit, survey } from '../../../dsl/edit';
import { testFlow } from '../../../features/flow-tests';
import { type Tenuto, UsageError } from '../../../index';
import { copyFlow } from '../../../project/copy-flow';
import { listFlows } from '../../../project/flow-list';
import { compilerHost } from '../../../project/flows';
import type { Analysis, FlowList, OpenedFlow, TestPath } from '../../shapes';
import { FlowFolder } from '../flow-folder';
import { bodyOf, queryOf } from '../input';

const pathSchema = z.object({ path: z.string() });
const draftSchema = pathSchema.extend({ text: z.string() });
const saveSchema = draftSchema.extend({ version: z.string().nullable() });

const [node, text, of] = [z.string(), z.string(), z.string()];
const side = z.enum(['before', 'after', 'beside']);
const fields = z.object({
  name: text,
  model: text,
  options: text,
  prompt: text,
  capture: text,
  conditions: z.array(text),
});
const editSchema = draftSchema.extend({
  edit: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('begin'), text }),
    z.object({ kind: z.literal('insert'), text, side, of }),
    z.object({ kind: z.literal('move'), node, side, of }),
    z.object({ kind: z.literal('remove'), node }),
    z.object({ kind: z.literal('change'), node, fields: fields.partial() }),
    z.object({ kind: z.literal('loop'), node, to: node }),
  ]),
});

export function flowRoutes({ workspace }: Tenuto): Hono {
  const { project } = workspace;
  const folder = new FlowFolder(workspace);
  return new Hono()
    .get('/', (c) => {
      const library = listFlows(workspace)
        .filter(
          ({ origin, problem, weight }) =>
            !problem && (origin === 'user' || (origin === 'bundled' && weight)),
        )
        .map(({ name, description, weight }) => ({ name, description, weight }));
      return c.json({ project, files: folder.list('flow'), library } satisfies FlowList);
    })
    .post('/copy', async (c) => {
      const { name } = await bodyOf(c, z.object({ name: z.string() }));
      const flow = listFlows(workspace).find((one) => one.name === name);
      if (!flow) throw new UsageError(`there is no flow ${name}`);
      // Refuses a `workflows` that leads out of the project.
      folder.locate('workflows/parts/any.flow');
      return c.json({ path: copyFlow(flow, workspace.at(project))[0] }, 201);
    })
    .get('/file', (c) =>
      c.json({ project, ...folder.read(queryOf(c, pathSchema).path) } satisfies OpenedFlow),
    )
    .post('/file', async (c) => {
      const { path, ...file } = await bodyOf(c, saveSchema);
      return c.json(folder.write(path, file));
    })
    .post('/check', async (c) => {
      const { path, text } = await bodyOf(c, draftSchema);
      const { compiled, ...found } = survey({ file: folder.locate(path), text }, compilerHost(workspace));
      const drawing = compiled && { body: compiled.body, chart: chartOf(compiled) };
      const diagnostics = found.diagnostics.map((one) => ({ ...one, file: folder.nameOf(one.file) }));
      return Response.json({
        ...found,
        diagnostics,
        drawing,
        params: compiled?.params ?? [],
      } satisfies Analysis);
    })
    .post('/edit', async (c) => {
      const { path, text, edit: wanted } = await bodyOf(c, editSchema);
      const result = edit({ file: folder.locate(path), text }, wanted, compilerHost(workspace));
      if ('problem' in result && !result.anyway) throw new UsageError(result.problem);
      return c.json(result);
    })
    .get('/tests', async (c) => {
      const paths: TestPath[] = [];
      for (const test of folder.testsOf(queryOf(c, pathSchema).path)) {
        const { file, passed, message, steps } = await testFlow(test, workspace.at(project));
        paths.push({ file, passed, message, steps: steps.map(({ node, status }) => ({ node, status })) });
      }
      return c.json(paths);
    });
}
