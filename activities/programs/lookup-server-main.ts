// The MCP server that `lookup-server.ts` describes. Arguments: the relay's folder, and a file of the tools' definitions.
import { readFileSync } from 'node:fs';
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { Relay } from '../../storage/relay';

const definitionsSchema = z.array(
  z.object({ name: z.string(), description: z.string(), input_schema: z.looseObject({}) }),
);

const [folder, file] = z.tuple([z.string(), z.string()]).parse(process.argv.slice(2));
const definitions = definitionsSchema.parse(JSON.parse(readFileSync(file, 'utf8')));

serveStdio(() => {
  const server = new McpServer({ name: 'tenuto-code', version: '1' });
  for (const { name, description, input_schema: schema } of definitions) {
    const annotations = { readOnlyHint: true, openWorldHint: false };
    server.registerTool(
      name,
      { description, inputSchema: fromJsonSchema(schema), annotations },
      async (input) => {
        const reply = await new Relay(folder).ask({ lookup: name, input });
        const isError = 'error' in reply;
        return { content: [{ type: 'text', text: isError ? reply.error : reply.text }], isError };
      },
    );
  }
  return server;
});
