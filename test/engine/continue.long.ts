import type { ModelRequest } from '../support/model-service';
import { gate, until, useWorld } from '../support/world';

const world = useWorld();

const tasksOf = ({ body }: ModelRequest) =>
  JSON.stringify(body.messages)
    .match(/Task \w/g)!
    .join(', ');
const asked = () => world.model.requests.map(tasksOf);

test('a conversation outlasts rollovers, gc and resume, and `--from` leaves out the old try', async () => {
  const tools = [{ name: 'read', input: { file_path: 'notes.txt' } }];
  world.model.script = ({ turn }) => (turn === 1 ? { tools } : `Reply ${world.model.requests.length}.`);
  const folder = world.folder({ 'notes.txt': 'forty-two stripes' }).withEnv({ TENUTO_GC_GRACE: '0s' });
  const failed = await folder.run(
    `Explore:"Task A":seen -> each([1, 2, 3, 4, 5, 6], limit=1) => [ Bash:"true" ] -> Explore(continue=seen):"Task B":more ->
     Bash:"test -e ok" -> Explore(continue=seen):"Task C"`,
    { maxHistoryEvents: 30 },
  );
  expect(failed.status).toBe('failed');
  expect(
    (await folder.history(failed.id))[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId,
  ).toBeDefined();
  await folder.client().services.cleanUp();

  folder.write({ ok: '' });
  const run = await (await folder.client().resume(failed.id)).result();
  expect(run.error).toBeNull();
  expect(asked()).toEqual(['Task A', 'Task A', 'Task A, Task B', 'Task A, Task B, Task C']);
  expect(JSON.stringify(world.model.requests.at(-1)!.body)).toContain('forty-two stripes');
  expect(run.usage.costUsd).toBeCloseTo(run.steps.reduce((sum, { costUsd }) => sum + costUsd, 0));

  await (await folder.client().resume(failed.id, { from: 'more' })).result();
  expect(asked().slice(4)).toEqual(['Task A, Task B', 'Task A, Task B, Task C']);
});

test('a run that is rebuilt from its history has the conversation too', async () => {
  const folder = world.folder();
  const handle = await folder.start(
    'Plan:"Task A":plan -> Plan(continue=plan):"Task B" -> @review -> Plan(continue=plan):"Task C"',
  );
  await handle.nextQuestion();
  await folder.temporal('workflow', 'terminate', '-w', handle.id);
  const again = await folder.client().resume(handle.id);
  await again.nextQuestion();
  await again.answer({ decision: 'approve' });
  expect((await again.result()).error).toBeNull();
  expect(asked()).toEqual(['Task A', 'Task A, Task B', 'Task A, Task B, Task C']);
  expect(world.model.requests.map(({ turn }) => turn)).toEqual([1, 2, 3]);
});

test('a step goes on from one that timed out, with another shape, and a retry goes on from itself', async () => {
  const held = gate();
  world.model.script = async (request) => {
    if (request.turn === 1) return { tools: [{ name: 'glob', input: { pattern: '*' } }] };
    if (!tasksOf(request).includes('B')) return held.opened.then(() => 'Late.');
    const isRetry = JSON.stringify(request.body).includes('That attempt failed');
    return isRetry ? { json: { count: 3 } } : { stopReason: 'refusal' };
  };
  const handle = await world
    .folder()
    .start(
      'Plan(timeout=10s):"Task A":plan (if failed)~> Plan(continue=plan, retry=1, output={count: number}):"Task B"',
    );
  await until(() => world.model.requests.length === 2);
  const run = await handle.result();
  held.open();
  expect(run).toMatchObject({ error: null, output: { count: 3 } });
  expect(world.model.requests.at(-1)).toMatchObject({ turn: 2 });
  expect(asked().at(-1)).toBe('Task A, Task B');
});

test('a compaction keeps the prompt of the step that continues', async () => {
  world.model.script = ({ prompt }) => (prompt.includes('<transcript>') ? 'Notes.' : 'Done.');
  const folder = world.project({ '.tenuto/config.yaml': 'compactAtTokens: 100' });
  expect((await folder.run('Plan:"Task A":plan -> Plan(continue=plan):"Task B"')).error).toBeNull();
  expect(world.model.requests.at(-1)!.prompt).toMatch(/Task A.*<current_task>.*Task B.*Notes\./s);
});
