import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sampleOf } from '../support/model-service';
import { useWorld } from '../support/world';

// What the language means is tested without a server. These are the parts that need a real effect.
const world = useWorld({ contextTokens: 20_000 });

const schemaOf = ({ body }) => body.output_config?.format?.schema;
const names = (run) => run.steps.map(({ name }) => name);

test("an agent's status is a structured verdict, never a word in its prose", async () => {
  world.model.script = () => ({
    json: { output: 'All passed, but for 3', reason: '3 tests fail', passed: false },
  });
  const run = await world
    .folder()
    .run('Explore:"Test":t -> (if passed)~> Bash:"echo ship" -> (if failed)~> Bash:"echo {t}"');
  expect(run.output).toBe('All passed, but for 3\n3 tests fail');
  expect(schemaOf(world.model.requests[0]).required).toContain('passed');
});

test('a whole choice is one call to the fast model, and its reason is kept', async () => {
  world.model.script = () => ({ json: { reason: 'It says so.', condition_1: false, condition_2: true } });
  const run = await world
    .folder()
    .run('Bash:"echo it crashed" -> (if "a typo")~> Bash:"echo a" -> (if a crash)~> Bash:"echo b"');
  expect(run).toMatchObject({
    output: 'b',
    decisions: [{ answers: { 'a typo': false, 'a crash': true }, reason: 'It says so.' }],
  });
  expect(run.usage.costUsd).toBe(run.decisions[0].costUsd);
  expect(world.model.requests).toMatchObject([
    { body: { model: 'claude-haiku-5-5' }, prompt: expect.stringContaining('it crashed') },
  ]);
  expect(world.model.requests[0].body.tools).toBeUndefined();
});

test('a condition that cannot be decided fails the run', async () => {
  world.model.script = () => ({ stopReason: 'refusal' });
  const run = await world
    .folder()
    .run('Bash:"true" -> (if "safe")~> Bash:"echo a" -> (else)~> Bash:"echo b"');
  expect(run.error).toEqual({
    step: '(if "safe")',
    message: 'cannot be decided: claude-haiku-5-5 declined to do this',
  });
});

test('route runs the arm that the model picks', async () => {
  world.model.script = () => ({ json: { reason: 'A trace.', pick: 'condition_2' } });
  const flow =
    'Bash:"echo trace":t -> route({t}) => [ (if "layout")~> Bash:"echo a" || (if "crash")~> Bash:"echo b" ]';
  expect((await world.folder().run(flow)).output).toBe('b');
});

test('a declared shape is enforced by the service', async () => {
  world.model.script = (request) => ({ json: sampleOf(schemaOf(request)) });
  const run = await world
    .folder()
    .run('Plan(output={verdict: "go"|"rework", concerns: [string]}):r -> Plan(output=[number]):n');
  expect(run.vars).toEqual({
    r: { verdict: 'go', concerns: [expect.any(String), expect.any(String)] },
    n: [expect.any(Number), expect.any(Number)],
  });
});

test('an inferred shape is asked for, and gets two chances at repair', async () => {
  const flow = 'Explore:"Scan":scan -> Bash:"echo {scan.count}"';
  const replies = ['Three.', '{"total": 3}', 'Here:\n```json\n{"count": 3, "more": 1}\n```'];
  world.model.script = ({ turn }) => replies[turn - 1];
  expect(await world.folder().run(flow)).toMatchObject({
    output: '3',
    vars: { scan: { count: 3, more: 1 } },
  });
  expect(world.model.requests[0].prompt).toContain('"required":["count"]');

  world.model.script = () => '{"total": 3}';
  expect((await world.folder().run(flow)).error?.message).toContain('`count` of the reply is missing');
  expect(world.model.requests).toHaveLength(6);
});

test('an agent can find nothing', async () => {
  world.model.script = () => '""';
  const run = await world
    .folder()
    .run('Explore:"Any config?":config -> [(if !config)~> @stop] -> Bash:"echo found"');
  expect(names(run)).toEqual(['Explore', '@stop']);
});

test('loops, each, @call, @wait, @notify and guards run', async () => {
  world.model.script = (request) => ({ json: sampleOf(schemaOf(request)) });
  const folder = world.folder({ 'double.flow': 'Bash:"echo {{N}}{{N}}"' });
  const run = await folder.run(`---
name: all
---
tidy -> @try -> Bash:"echo x >> n; grep -n x n | cut -d: -f1; [ $(wc -l < n) -eq 2 ]":lines (if failed)~> @try ->
@wait("10ms") -> @notify:"Got {lines}" -> each({lines}, as=n) => [ @call:double(N="{n}") ]
---
Definitions:
tidy: guard
check: Is the folder tidy?
`);
  expect(run.output).toEqual(['11', '22']);
  expect(names(run)).toEqual(['tidy', 'Bash', 'Bash', '@wait', '@notify', 'Bash', 'Bash']);
  expect(readFileSync(join(world.tenutoHome, 'notifications.log'), 'utf8')).toContain(
    '"message":"Got 1\\n2"',
  );
});

test('auto-approve may reject', async () => {
  world.model.script = () => ({ json: { reason: 'It drops a table.', condition_1: false } });
  const run = await world
    .folder()
    .run('Bash:"echo DROP" -> @review(fallback=auto-approve)', { unattended: true });
  expect(run).toMatchObject({
    status: 'rejected',
    error: { message: 'auto-approve rejected it: It drops a table.' },
  });
});

test('a conversation that outgrows the context is compacted, and goes on', async () => {
  let reads = 0;
  world.model.script = ({ body, prompt }) => {
    if (!body.tools) return `Read ${reads} times.`;
    if (prompt.includes('notes_on_work')) return 'Done.';
    reads++;
    return { tools: [{ name: 'read', input: { file_path: '0.txt' } }] };
  };
  const run = await world.folder({ '0.txt': `${'x'.repeat(99)}\n`.repeat(200) }).run('Explore:"The task"');
  expect(run.output).toBe('Done.');
  expect(world.model.requests.at(-1)?.prompt).toMatch(new RegExp(`^The task.*Read ${reads} times`, 's'));
});
