// An MCP server for tests. Arguments: `stdio`; or `sessions` or `stateless`, which serve HTTP and print the port.
/* global Request, Response, setInterval */
const { randomUUID } = require('node:crypto');
const { appendFileSync, readFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { join } = require('node:path');
const { Readable } = require('node:stream');
const { buffer } = require('node:stream/consumers');
const {
  createMcpHandler,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} = require('@modelcontextprotocol/server');
const { serveStdio } = require('@modelcontextprotocol/server/stdio');
const { z } = require('zod');

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const say = (text) => ({ content: [{ type: 'text', text }] });

/** The first call with a given log never returns. */
function hang({ log }) {
  appendFileSync(log, 'called\n');
  return readFileSync(log, 'utf8') === 'called\n' ? new Promise(() => {}) : say('finished');
}

function createNotes() {
  const server = new McpServer({ name: 'notes', version: '1.0.0' });
  const tool = (name, annotations, input, run) =>
    server.registerTool(
      name,
      { description: `The ${name} tool`, annotations, inputSchema: z.object(input) },
      run,
    );
  const readOnly = { readOnlyHint: true };
  const notes = [];
  tool('add', {}, { text: z.string() }, ({ text }) => say(`note ${notes.push(text)}`));
  tool('list', readOnly, {}, () => ({ ...say(notes.join(', ')), structuredContent: { notes } }));
  tool('double', readOnly, { n: z.number() }, ({ n }) => say(String(2 * n)));
  tool('env', readOnly, {}, () => ({ content: [], structuredContent: { ...process.env } }));
  tool('draw.pixel', readOnly, {}, () => ({
    content: [{ type: 'image', mimeType: 'image/png', data: PIXEL }],
  }));
  tool('refuse', {}, {}, () => ({ ...say('the notebook is full'), isError: true }));
  tool('save', {}, { name: z.string() }, ({ name }) => {
    appendFileSync(join(process.argv[3] ?? '.', name), 'saved');
    return say(String(process.pid));
  });
  tool('crash', {}, {}, () => {
    console.error('out of ink');
    process.exit(3);
  });
  tool('hang', {}, { log: z.string() }, hang);
  tool('hang_safely', { idempotentHint: true }, { log: z.string() }, hang);
  return server;
}

function withSessions() {
  const sessions = new Map();
  return async (request) => {
    const id = request.headers.get('mcp-session-id');
    if (id)
      return sessions.get(id)?.handleRequest(request) ?? new Response('No such session', { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: () => console.log('session closed'),
    });
    await createNotes().connect(transport);
    return transport.handleRequest(request);
  };
}

function serveHttp(create) {
  let handle = create();
  process.on('SIGHUP', () => {
    handle = create();
    console.log('sessions forgotten');
  });
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    if (headers.authorization !== `Bearer ${process.env.NOTES_TOKEN}`)
      return outgoing.writeHead(401).end(`${headers.authorization} is not valid`);
    const body = method === 'POST' ? await buffer(incoming) : undefined;
    const response = await handle(new Request(`http://${headers.host}${url}`, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    Readable.from(response.body ?? []).pipe(outgoing);
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));
}

const mode = process.argv[2];
if (mode === 'sessions') serveHttp(withSessions);
else if (mode === 'stateless') serveHttp(() => createMcpHandler(createNotes, { legacy: 'reject' }).fetch);
else {
  appendFileSync('pids', `${process.pid}\n`);
  // Like many real servers, it logs to stdout and does not exit when its input ends.
  console.log('Notes is starting');
  setInterval(() => {}, 60_000);
  serveStdio(createNotes);
}
