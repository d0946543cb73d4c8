import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RECOVERY } from '../../record/rebuild';
import { machine, provide, startBucket, startWorker } from '../cluster/support';
import { repository } from '../plans/support';
import { sampleOf } from '../support/model-service';
import { type Folder, REPOSITORY, until, useWorld } from '../support/world';
import { startChatServices } from '../unattended/chat-services';

// Records the histories that test/engine/replay.test.ts replays. It never replaces one: they stand for runs
// that users have. After a change to workflow code, add a recording here.
const FOLDER = join(REPOSITORY, 'test', 'histories', '2');

/** These fields name the machine, and replay does not read them. */
const ANONYMOUS = { identity: 'recorder', stackTrace: '' };

/** Payloads name this recording's folders too. */
function anonymous(key: string, value) {
  if (key in ANONYMOUS) return ANONYMOUS[key];
  if (key === 'taskQueue' && value.kind === 'TASK_QUEUE_KIND_STICKY') return { name: 'sticky' };
  if (typeof value !== 'string') return value;
  const hide = (text: string) => text.replaceAll(world.root, '/sample').replaceAll(REPOSITORY, '/tenuto');
  return key === 'data'
    ? Buffer.from(hide(Buffer.from(value, 'base64').toString())).toString('base64')
    : hide(value);
}

const world = useWorld();

/** Saves each of the workflows that the filter finds, oldest first. */
async function record(folder: Folder, name: string, filter: string, count = 1) {
  const list = async () =>
    JSON.parse(
      (
        await folder.temporal(
          'workflow',
          'list',
          '-q',
          `${filter} AND ExecutionStatus != 'Running'`,
          '-o',
          'json',
        )
      ).stdout,
    );
  await until(async () => (await list()).length >= count);
  const workflows = (await list())
    .sort((left, right) => left.startTime.localeCompare(right.startTime))
    .slice(0, count);
  mkdirSync(FOLDER, { recursive: true });
  for (const [index, { execution }] of workflows.entries()) {
    const { workflowId, runId } = execution;
    const { stdout } = await folder.temporal('workflow', 'show', '-w', workflowId, '-r', runId, '-o', 'json');
    const history = JSON.parse(stdout, anonymous);
    expect(history.events.length).toBeGreaterThan(3);
    const file = join(FOLDER, `${name}-${index + 1}.json`);
    if (!existsSync(file)) writeFileSync(file, `${JSON.stringify({ workflowId, history })}\n`);
  }
}

const withId = (id: string) => `WorkflowId = '${id}'`;

test('steps of every kind, with an agent that uses tools, asks and spends its budget', async () => {
  const tools = [
    { name: 'glob', input: { pattern: '*' } },
    { name: 'ask_human', input: { question: 'Which?' } },
  ];
  world.model.script = ({ turn, body }) => {
    const schema = body.output_config?.format?.schema;
    return schema
      ? { json: sampleOf(schema) }
      : turn === 1
        ? { tools, usage: { input_tokens: 100_000 } }
        : 'Done.';
  };
  const chat = await startChatServices();
  world.afterTest(chat.close);
  const folder = world.folder().withEnv(chat.webhook);
  const handle = await folder.start(
    `[(if available Plan)~> Plan(timeout=1h)] -> Bash:"seq 2":items -> each({items}, as=n) => [ Bash:"echo {n}" ] ->
     race() => [ Bash:"sleep 600" || @wait("1s") ] -> [(if "it is fine")~> @notify:"Fine"] ->
     @review(timeout=1s, fallback=skip) -> @ask-human:"Name?"`,
    { id: 'steps', budgetUsd: 0.1 },
  );
  for (let question; (question = await handle.nextQuestion());) {
    if (question.name !== 'review') await handle.answer({ question: question.id, text: '5' });
  }
  expect((await handle.result()).status).toBe('completed');
  await record(folder, 'steps', withId('steps'));
  await record(folder, 'agent', "WorkflowType = 'tenuto:agent'", 2);
  await record(folder, 'notify', "WorkflowType = 'tenuto:notify'");
});

test('a run that fails, is resumed in a queue and is cancelled', async () => {
  const folder = world.folder();
  await folder.run('Bash:"true" -> Bash:"[ -e go ]" -> @review', { id: 'resumed', queue: { name: 'line' } });
  const handle = await folder.write({ go: '' }).client().resume('resumed');
  await handle.nextQuestion();
  expect((await handle.cancel()).status).toBe('cancelled');
  await record(folder, 'resumed', withId('resumed'), 2);
  await record(folder, 'queue', "WorkflowType = 'tenuto:queue'");
});

test('a run that continues as new, with an agent and a question open', async () => {
  world.model.script = ({ turn }) =>
    turn === 1 ? { tools: [{ name: 'ask_human', input: { question: 'Which?' } }] } : 'Done.';
  const folder = world.folder();
  const handle = await folder.start(
    'Plan || [Bash:"seq 20":items -> each({items}, as=n, limit=1) => [ Bash:"touch {n}" ]]',
    { id: 'continued', maxHistoryEvents: 100 },
  );
  await until(() => folder.has('20'));
  await handle.nextQuestion();
  await handle.answer({ text: 'That one.' });
  expect((await handle.result()).status).toBe('completed');
  await record(folder, 'continued', withId('continued'), 2);
});

test('items whose agents and commands end side by side', async () => {
  const folder = world.folder();
  const flow =
    'Bash:"seq 24":items -> each({items}, as=n, limit=8) => [ Plan:"Look at {n}" -> Bash:"echo {n}" ]';
  expect((await folder.run(flow, { id: 'items' })).status).toBe('completed');
  await record(folder, 'items', withId('items'));
});

test('a worktree, an operation, a large value, and a resume that looks at the files', async () => {
  const repo = repository(world);
  const flow = (text: string) =>
    `Bash:"seq 10000":big -> (if big contains "77")~>
     worktree() => [ Bash:"echo ${text} > file" ] -> tenuto:team(agents="") -> Bash:"cat file"`;
  expect((await repo.run(flow('one'), { id: 'worktree' })).output).toBe('one');
  const resumed = await repo.client().resume('worktree', { flow: { text: flow('two') } });
  expect((await resumed.result()).output).toBe('two');
  await record(repo, 'worktree', withId('worktree'), 2);
});

test('an agent that is paused, told and taken over, and a step that continues it', async () => {
  world.model.script = () =>
    world.model.requests.length === 1
      ? { tools: [{ name: 'ask_human', input: { question: 'Which?' } }] }
      : 'Done.';
  const folder = world.folder();
  const handle = await folder.start('Plan:"Look":first -> Plan(continue=first):"Again"', { id: 'steered' });
  await handle.nextQuestion();
  await handle.pause();
  expect(await handle.tell('Be brief')).toMatchObject({ taken: true });
  await handle.answer({ text: 'That one.' });
  (await handle.attach()).terminal.close();
  await handle.unpause();
  expect((await handle.result()).status).toBe('completed');
  await record(folder, 'steered', withId('steered'));
  await record(
    folder,
    'steered-agent',
    "WorkflowId STARTS_WITH 'steered' AND WorkflowType = 'tenuto:agent'",
    2,
  );
});

test('the best of two branches, by a person', async () => {
  const repo = repository(world);
  const handle = await repo.start('best(by=human) => [ Bash:"touch a" || Bash:"touch b" ]', { id: 'best' });
  await handle.nextQuestion();
  await handle.answer({ text: '2' });
  expect((await handle.result()).status).toBe('completed');
  await record(repo, 'best', withId('best'));
});

test('events, a time-out, and clean-up after a lost race', async () => {
  const folder = world.folder();
  const handle = await folder.start(
    `defer() => [ Bash:"true" ] -> @wait-for(go) ->
     race() => [ [ defer() => [ Bash:"true" ] -> @wait-for(ci, timeout=1h) ] || @wait-for(stop) ] ->
     @wait-for(ci):first -> @wait-for(ci, timeout=1s):second (if failed)~> @value:"{first.n}"`,
    { id: 'events' },
  );
  const tenuto = folder.client();
  for (const name of ['stop', 'ci', 'go']) await tenuto.send(handle.id, name, { n: name });
  expect((await handle.result()).output).toBe('ci');
  await record(folder, 'events', withId('events'));
});

test('a paused run that is cancelled, and cleans up with a question', async () => {
  const folder = world.folder();
  const handle = await folder.start('defer() => [ @review -> Bash:"true" ] -> @wait-for(go)', {
    id: 'deferred',
  });
  await until(async () => (await handle.summary()).awaiting);
  await handle.pause();
  await handle.cancel({ wait: false });
  await handle.nextQuestion();
  await handle.answer({ decision: 'approve' });
  expect((await handle.result()).status).toBe('cancelled');
  await record(folder, 'deferred', withId('deferred'));
});

test('an MCP step', async () => {
  const server = { command: 'node', args: [join(REPOSITORY, 'test', 'mcp', 'notes-server.js')] };
  const folder = world.project({ '.mcp.json': JSON.stringify({ mcpServers: { notes: server } }) });
  expect((await folder.run('mcp:notes:add(text="one")', { id: 'mcp' })).status).toBe('completed');
  await record(folder, 'mcp', withId('mcp'));
});

test('a scheduled run, and one that another client started by name', async () => {
  const folder = world.project({ 'workflows/nightly.flow': '@schedule("0 3 1 1 *")\nBash:"echo x >> log"' });
  const { schedules, services } = folder.client();
  await schedules.trigger((await schedules.add('nightly')).id);
  await record(folder, 'scheduled', "WorkflowType = 'nightly'");
  const { taskQueue } = await services.up();
  await folder.temporal('workflow', 'start', '--type', 'nightly', '--task-queue', taskQueue, '-w', 'by-name');
  await record(folder, 'by-name', withId('by-name'));
});

test('a run in a pool, with its agent', async () => {
  const bucket = await startBucket(provide('weed', 'seaweedfs')!, world.root);
  const { address } = await world.folder().json('up');
  const env = { ...bucket.env, TEMPORAL_ADDRESS: address, TENUTO_POOL: 'recorded', TENUTO_WORKER_ID: 'one' };
  const worker = await startWorker(machine(world, env));
  world.afterTest(() => worker.kill().then(bucket.stop));
  const laptop = machine(world, env, { 'f.flow': 'Bash:"true" || Plan' });
  expect((await laptop.json('run', 'f.flow', '--id', 'pool')).status).toBe('completed');
  await record(world.folder(), 'pool', "WorkflowId STARTS_WITH 'pool'", 2);
});

test('a run that is recovered from its history', async () => {
  const folder = world.folder();
  const handle = await folder.start('Bash:"true" -> @review', { id: 'recovered' });
  await handle.nextQuestion();
  const reset = { namespace: 'default', workflowExecution: { workflowId: 'recovered' }, reason: RECOVERY };
  await folder.client()['engine'].call(({ workflowService }) =>
    workflowService.resetWorkflowExecution({
      ...reset,
      workflowTaskFinishEventId: 4 as never,
      requestId: 'once',
    }),
  );
  await handle.answer({ decision: 'approve' });
  expect((await handle.result()).status).toBe('completed');
  await record(folder, 'recovered', `${withId('recovered')} AND ExecutionStatus = 'Completed'`);
});
