import { Client, type ElicitRequestFormParams, type ElicitResult } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, type Folder, useWorld } from '../support/world';

const world = useWorld();

type Person = (form: ElicitRequestFormParams) => ElicitResult;

async function connect(folder: Folder, person?: Person, mode: 'legacy' | 'auto' = 'legacy') {
  const capabilities = person ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation: { mode } });
  if (person)
    client.setRequestHandler('elicitation/create', ({ params }) => person(params as ElicitRequestFormParams));
  const env = folder.env as Record<string, string>;
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: folder.path, env }),
  );
  world.afterTest(() => client.close());
  const text = async (name: string, input = {}) =>
    ((await client.callTool({ name, arguments: input })).content[0] as { text: string }).text;
  return {
    text,
    json: async (name: string, input = {}) => JSON.parse(await text(name, input)),
    tools: async () => (await client.listTools()).tools.map(({ name }) => name),
  };
}

const GATED = {
  text: 'Bash:"echo ready" -> @review:"Ship it?":note -> Bash:"echo shipped {note}"',
  waitSeconds: 45,
};

test("the project's code is searched, outlined and asked about", async () => {
  const mcp = await connect(
    world.project({ 'pay.py': 'def refund_order():\n    pass\n\ndef cancel():\n    refund_order()\n' }),
  );
  expect(await mcp.text('search', { query: 'refund order' })).toMatch(/^pay\.py:1-/);
  expect(await mcp.text('outline', { file_path: 'pay.py' })).toContain('4-5\tdef cancel()');
  expect(await mcp.text('code', { question: 'callers', target: 'refund_order' })).toContain(
    'pay.py:5 cancel',
  );
});

test('a run is paused, told and unpaused', async () => {
  const mcp = await connect(world.folder());
  const { id: run } = await mcp.json('start_run', { text: '@review -> general-purpose', waitSeconds: 45 });
  expect(await mcp.text('tell_agent', { run, text: 'Be brief' })).toContain('no agent is running');
  await mcp.json('pause_run', { run });
  await world.folder().tenuto('approve', run);
  expect((await mcp.json('get_run', { run })).paused.by).toBe('an MCP client');
  expect((await mcp.json('tell_agent', { run, text: 'Be brief' })).taken).toBe(true);
  await mcp.json('unpause_run', { run });
  expect((await mcp.json('get_run', { run, waitSeconds: 45 })).status).toBe('completed');
  expect(world.model.requests[0].prompt).toContain('From an MCP client:\n<message_from_person>\nBe brief\n');
});

test.each(['legacy', 'auto'] as const)(
  'a flow is checked, started and approved by the person (%s protocol)',
  async (mode) => {
    const forms: string[] = [];
    const replies: ElicitResult[] = [
      { action: 'decline' },
      { action: 'accept', content: { decision: 'approve', note: 'today' } },
    ];
    const mcp = await connect(world.folder(), ({ message }) => replies[forms.push(message) - 1]!, mode);
    expect(await mcp.text('read_syntax')).toContain('# Writing Tenuto flows');
    expect(await mcp.json('list_flows')).toContainEqual(expect.objectContaining({ name: 'quick' }));
    expect(await mcp.json('check_flow', { text: '[ Plan' })).toMatchObject({
      compiles: false,
      problems: [{ line: 1 }],
    });

    const { id: run, status } = await mcp.json('start_run', GATED);
    expect(status).toBe('waiting');
    expect(await mcp.text('ask_person', { run })).toContain('stays open');
    expect(await mcp.json('read_inbox')).toMatchObject([{ run, id: 'review-1' }]);
    expect(await mcp.json('ask_person', { run })).toMatchObject({ taken: true });
    expect(forms[0]).toMatch(/Ship it\?.*ready/s);
    expect(await mcp.json('get_run', { run, waitSeconds: 45 })).toMatchObject({
      status: 'completed',
      output: 'shipped today',
    });
    expect(await mcp.text('read_logs', { run })).toContain('shipped today');
    expect((await mcp.json('list_runs'))[0].id).toBe(run);
  },
);

test('the model can approve only where a setting allows it', async () => {
  const folder = world.folder();
  const strict = await connect(folder);
  const { id: run } = await strict.json('start_run', GATED);
  expect(await strict.tools()).not.toContain('answer_question');
  expect(await strict.text('ask_person', { run })).toContain(`in their own terminal: tenuto approve ${run}`);
  expect(await strict.text('start_run', { ...GATED, fallback: 'skip' })).toContain('fallback');

  const trusting = await connect(folder.withEnv({ TENUTO_MCP_ANSWERS: 'true' }));
  expect(await trusting.json('answer_question', { run, decision: 'approve' })).toMatchObject({ taken: true });
});

test('a form is filled in field by field, and a secret is never asked here', async () => {
  const mcp = await connect(world.folder(), () => ({
    action: 'accept',
    content: { count: 2, tags: '["a"]' },
  }));
  const text = '@ask-human(fields={count: number, tags: [string]}):form -> @ask-human(secret=true)';
  const { id: run } = await mcp.json('start_run', { text, waitSeconds: 45 });
  await mcp.text('ask_person', { run });
  expect((await mcp.json('get_run', { run, waitSeconds: 45 })).vars.form).toEqual({ count: 2, tags: ['a'] });
  expect(await mcp.text('ask_person', { run })).toContain('a secret must not pass');
  expect((await mcp.json('cancel_run', { run })).status).toBe('cancelled');
});

test('a run that still works at the end of a wait shows the values that it has by then', async () => {
  const mcp = await connect(world.folder());
  const text = 'Bash:"sleep 1; echo hi":greeting -> Bash:"sleep 600"';
  const { id: run, steps, vars } = await mcp.json('start_run', { text, waitSeconds: 5 });
  // However slow the machine, the values agree with the steps.
  expect(vars).toEqual(steps.length === 2 ? { greeting: 'hi' } : {});
  await mcp.json('cancel_run', { run });
});
