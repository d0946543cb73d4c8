import type { Reply } from '../support/model-service';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { until, useWorld } from '../support/world';

const world = useWorld();

const lastMessage = ({ body }) => JSON.stringify(body.messages.at(-1).content);

test('three agent steps of one turn each make exactly three requests', async () => {
  world.model.script = ({ prompt }) => `reply to ${prompt.slice(-3)}`;
  const run = await world.folder().run('Explore:"one":a -> Plan:"{a} two" -> general-purpose:"six"');

  expect(run).toMatchObject({ status: 'completed', output: 'reply to six', vars: { a: 'reply to one' } });
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual([
    'one',
    'reply to one two',
    '<previous_step>\nreply to two\n</previous_step>\n\nsix',
  ]);
  expect(world.model.requests.every(({ body }) => body.stream)).toBe(true);
});

test('an agent reads, searches, edits, writes and runs a shell', async () => {
  const calls = [
    { name: 'glob', input: { pattern: '**/*.js' } },
    { name: 'grep', input: { pattern: 'a - b' } },
    { name: 'read', input: { file_path: 'src/add.js' } },
    { name: 'edit', input: { file_path: 'src/add.js', old_string: 'a - b', new_string: 'a + b' } },
    { name: 'write', input: { file_path: 'try.js', content: 'console.log(require("./src/add")(2, 3))' } },
    { name: 'bash', input: { command: 'node try.js' } },
  ];
  world.model.script = ({ turn }) => (turn <= calls.length ? { tools: [calls[turn - 1]] } : 'Fixed.');
  const folder = world.folder({ 'src/add.js': 'module.exports = (a, b) => a - b;\n' });
  const run = await folder.run('general-purpose:"Fix add"');

  expect(run.output).toBe('Fixed.');
  expect(folder.read('src/add.js')).toBe('module.exports = (a, b) => a + b;\n');
  const results = world.model.requests.flatMap(({ toolResults }) => toolResults);
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  expect(results[0].content).toContain('add.js');
  expect(results[1].content).toContain('add.js');
  expect(results[2].content).toContain('a - b');
  expect(results[5].content.trim()).toBe('5');
});

test('a failed tool call is data for the model', async () => {
  const tools = [
    { name: 'read', input: { file_path: 'absent.txt' } },
    { name: 'read', input: { path: 1 } },
    { name: 'teleport', input: {} },
    { name: 'bash', input: { command: 'echo oops >&2; exit 3' } },
  ];
  world.model.script = ({ turn }) => (turn === 1 ? { tools } : 'Noted.');
  expect((await world.folder().run('general-purpose')).status).toBe('completed');
  const results = world.model.requests[1].toolResults;
  expect(results.map(({ isError }) => isError)).toEqual([true, true, true, true]);
  expect(results[3].content).toMatch(/oops\s+\[exit code 3\]/);
});

test('an agent that only looks cannot write', async () => {
  const tools = [{ name: 'write', input: { file_path: 'x', content: 'x' } }];
  world.model.script = ({ turn }) => (turn === 1 ? { tools } : 'Done.');
  const folder = world.folder();
  await folder.run('Explore:"Look"');
  expect(world.model.requests[1].toolResults[0].isError).toBe(true);
  expect(folder.has('x')).toBe(false);
});

test("options, the agent's own prompt and the project's notes reach the model", async () => {
  await world
    .folder({ 'AGENTS.md': 'Use tabs here.' })
    .run(
      '$scan := {base: "Explore", prompt: "You look for keys.", model: "haiku"}\n$scan -> Plan(model=opus, effort=max)',
    );
  const [scan, plan] = world.model.requests;
  expect(scan.body).toMatchObject({ model: 'claude-haiku-5-5', cache_control: { type: 'ephemeral' } });
  expect(scan.system).toContain('You look for keys.');
  expect(scan.system).toContain('Use tabs here.');
  expect(plan.body).toMatchObject({ model: 'claude-opus-5-6', output_config: { effort: 'max' } });
});

describe('faults of the service', () => {
  test.each([
    ['an overload', { error: { status: 529 } }],
    ['a server error', { error: { status: 500 } }],
    ['a stream that closes early', { text: 'Half', breakStream: 'close' }],
    ['an error in mid-stream', { text: 'Half', breakStream: 'error' }],
  ] as const)('%s is retried', async (_, fault) => {
    world.model.script = () => (world.model.requests.length === 1 ? fault : 'Whole.');
    expect((await world.folder().run('Plan')).output).toBe('Whole.');
    expect(world.model.requests).toHaveLength(2);
  });

  test('a service that goes silent, sends only pings or sends no headers is tried again', async () => {
    const faults = new Map<string, Reply | Promise<never>>([
      ['silent', { text: 'Half', breakStream: 'stall' }],
      ['pings', { text: 'Half', breakStream: 'pings' }],
      ['headless', new Promise(() => undefined)],
    ]);
    const flow = `[${[...faults.keys()].map((name) => `Plan:"be ${name}"`).join(' || ')}]:all`;
    world.model.script = (request) => {
      const name = /be (\w+)/.exec(lastMessage(request))![1];
      const fault = faults.get(name);
      faults.delete(name);
      return fault ?? 'Whole.';
    };
    const project = world.project({ '.tenuto/config.yaml': 'stallSeconds: 2' });
    expect((await project.run(flow)).vars.all).toEqual(Array(3).fill('Whole.'));
  });

  test('a wrong key fails the run at once, whatever would retry it', async () => {
    const folder = world.folder().withEnv({ ANTHROPIC_API_KEY: 'sk-ant-wrong' });
    const run = await folder.run('@again -> Plan(retry=3) (if failed)~> @again');
    expect(run.status).toBe('failed');
    expect(run.error?.message).toMatch(/refused the key .* Check ANTHROPIC_API_KEY/);
    expect(world.model.requests).toHaveLength(1);
  });

  test('a missing key is reported before the run starts', async () => {
    const folder = world
      .folder({ 'f.flow': 'Bash:"touch ran" -> Plan' })
      .withEnv({ ANTHROPIC_API_KEY: undefined });
    const { code, stderr } = await folder.tenuto('run', 'f.flow');
    expect(code).toBe(2);
    expect(stderr).toContain('Plan on line 1 cannot run: ANTHROPIC_API_KEY is not set');
    expect(folder.has('ran')).toBe(false);
  });

  test('a flow that asks whether agents are available runs with no key', async () => {
    const flow = '(if available Plan)~> Plan -> (else)~> Bash:"echo no key"';
    expect((await world.folder().withEnv({ ANTHROPIC_API_KEY: undefined }).run(flow)).output).toBe('no key');
    expect((await world.folder().run(flow)).output).toBe('Done.');
  });
});

describe('stop reasons', () => {
  const replies = (...script) => (world.model.script = () => script[world.model.requests.length - 1]);

  test('a reply that is cut off is continued and joined', async () => {
    replies({ text: 'one tw', stopReason: 'max_tokens' }, { text: 'o thr', stopReason: 'max_tokens' }, 'ee');
    expect((await world.folder().run('Plan')).output).toBe('one two three');
  });

  test.each(['max_tokens', 'schema_enforcement_failed'])(
    'after %s, no tool call is run',
    async (stopReason) => {
      replies({ tools: [{ name: 'bash', input: { command: 'touch ran' } }], stopReason }, 'Done.');
      const folder = world.folder();
      expect((await folder.run('general-purpose')).output).toBe('Done.');
      expect(folder.has('ran')).toBe(false);
    },
  );

  test('a paused turn is sent back as it is', async () => {
    const blocks = [{ type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'x' } }];
    replies({ blocks, stopReason: 'pause_turn' }, 'Found.');
    expect((await world.folder().run('Plan')).output).toBe('Found.');
    expect(world.model.requests[1].body.messages.at(-1)?.role).toBe('assistant');
  });

  test('a refusal fails the step', async () => {
    replies({ stopReason: 'refusal' });
    expect((await world.folder().run('Plan')).error).toEqual({
      step: 'Plan',
      message: 'claude-sonnet-5-6 declined to do this',
    });
  });

  test('a full context is compacted', async () => {
    replies({ text: 'So far', stopReason: 'model_context_window_exceeded' }, 'My notes.', 'Done.');
    expect((await world.folder().run('Plan:"The task"')).output).toBe('Done.');
    expect(world.model.requests[2].prompt).toMatch(/^The task\s+<notes_on_work_so_far>\nMy notes\./);
  });
});

test('retry= continues the conversation', async () => {
  world.model.script = ({ turn }) => ({
    json: { output: `try ${turn}`, reason: 'still red', passed: turn > 1 },
  });
  const run = await world.folder().run('Plan(retry=1):"Fix":x (if passed)~> Bash:"echo {x}"');
  expect(run.output).toBe('try 2');
  expect(lastMessage(world.model.requests[1])).toContain('That attempt failed: still red');
});

test('timeout= ends the step and its processes', async () => {
  const tools = [{ name: 'bash', input: { command: 'echo started; sleep 600' } }];
  world.model.script = () => ({ tools });
  const handle = await world.folder().start('general-purpose(timeout=2s)');
  expect((await handle.result()).error).toEqual({ step: 'general-purpose', message: 'timed out after 2 s' });
});

test('status shows what an agent is doing, and logs what it did', async () => {
  const tools = [{ name: 'bash', input: { command: 'echo built; until [ -e go ]; do sleep 0.05; done' } }];
  world.model.script = ({ turn }) => (turn === 1 ? { text: 'Building.', tools } : 'Done.');
  const folder = world.folder();
  const handle = await folder.start('general-purpose');
  await until(async () => (await handle.status()).steps[0]?.action?.startsWith('bash echo built'));
  folder.write({ go: '' });
  await handle.result();
  expect((await folder.tenuto('logs', handle.id)).stdout).toBe(
    `── general-purpose (1)\nBuilding.\n▸ bash ${tools[0].input.command}\nbuilt\nDone.\n`,
  );
});

test('a conversation of 300 turns works, and is stored once', async () => {
  const sizeOf = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((name) => statSync(join(folder, name)))
      .reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
  const read = (limit: number) => [{ name: 'read', input: { file_path: 'a.txt', limit } }];
  world.model.script = ({ turn }) =>
    turn < 300 ? { text: `Turn ${turn}. `.repeat(50), tools: read(turn) } : 'Done.';
  const folder = world.folder({ 'a.txt': 'x'.repeat(500) });
  const before = sizeOf(join(world.tenutoHome, 'blobs'));
  const run = await folder.run('Explore', { budgetUsd: 1000 });

  expect(run.output).toBe('Done.');
  expect(world.model.requests).toHaveLength(300);
  const lastRequestBytes = JSON.stringify(world.model.requests[299].body).length;
  expect(sizeOf(join(world.tenutoHome, 'blobs')) - before).toBeLessThan(lastRequestBytes * 2);
  const events = await folder.history(`${run.id}/${run.steps[0].spool}`);
  const inputs = events.flatMap(
    (event) => event.activityTaskScheduledEventAttributes?.input.payloads[0].data ?? [],
  );
  expect(Math.max(...inputs.map((data) => data.length))).toBeLessThan(2000);
}, 240_000);
