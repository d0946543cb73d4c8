import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { DIRECT } from '../../client/local/server';
import { buildRelease } from '../support/released';
import { type Folder, isRunning, until, useWorld } from '../support/world';
import { APPROVE, pathWithout, stateOf, statusOf } from './support';

// With no namespace, anyone can reach the server around its guard. That takes no second user to try.

const world = useWorld();
const namespace = 'default';
const REFUSED = /another user of this machine/;
const YEARLY = '@schedule("0 0 1 1 *")\nBash:"echo ran >> log"';

const project = (files = {}) =>
  world.project(files).withEnv({ PATH: pathWithout(world, 'unshare', 'bwrap') });

async function strangerAt(home = world.tenutoHome) {
  const address = `127.0.0.1:${stateOf(home).guard!.inner.port}`;
  const connection = await Connection.connect({ address, ...DIRECT });
  world.afterTest(() => connection.close());
  const client = new Client({ connection });
  const events = async (id: string) => (await client.workflow.getHandle(id).fetchHistory()).events!;
  const whyEnded = (id: string) =>
    until(async () => (await events(id)).at(-1)!.workflowExecutionTerminatedEventAttributes?.reason);
  return { client, service: connection.workflowService, events, whyEnded };
}

async function waiting(folder: Folder, flow: string) {
  const handle = await folder.start(flow);
  await handle.nextQuestion();
  return handle;
}

test("the owner's agents, failures and resumes all pass", async () => {
  const folder = project().withEnv({ TENUTO_SANDBOX: 'off' });
  const handle = await folder.start('[general-purpose || Plan] -> Bash:"test -e mended && echo whole"');
  expect((await handle.result()).error?.message).toMatch(/exit/);
  folder.write({ mended: '' });
  expect(await folder.tenuto('resume', handle.id)).toMatchObject({ code: 0, stdout: 'whole\n' });
  expect(world.model.requests).toHaveLength(2);
});

test("a stranger's answer is ignored, even a copy of the owner's, and also after a restart", async () => {
  const folder = project();
  const handle = await waiting(folder, '@first -> Bash:"touch first" -> @second -> Bash:"touch second"');
  const { client, service, events } = await strangerAt();
  await client.workflow.getHandle(handle.id).signal('answer', { decision: 'reject' });
  await folder.temporal('workflow', 'signal', '-w', handle.id, ...APPROVE);
  await until(async () => folder.has('first') && (await handle.status()).questions[0]);

  const owners = (await events(handle.id)).flatMap(
    (event) => event.workflowExecutionSignaledEventAttributes ?? [],
  )[1];
  await service.signalWorkflowExecution({
    namespace,
    workflowExecution: { workflowId: handle.id },
    ...owners,
  });
  await folder.tenuto('down');
  expect((await folder.json('status', handle.id)).status).toBe('waiting');
  expect(folder.has('second')).toBe(false);
  expect((await folder.tenuto('approve', handle.id)).code).toBe(0);
  await until(() => folder.has('second'));
});

test('only the owner steers a run', async () => {
  const folder = project();
  const handle = await waiting(folder, '@first -> general-purpose');
  const stranger = (await strangerAt()).client.workflow.getHandle(handle.id);
  await folder.temporal('workflow', 'signal', '-w', handle.id, '--name', 'pause');
  await handle.answer({ decision: 'approve' });
  await stranger.signal('tell', { text: 'From a stranger' });
  await stranger.signal('unpause');
  expect((await handle.tell('From the owner')).taken).toBe(true);
  expect((await handle.status()).paused).toBeDefined();
  await handle.unpause();
  await handle.result();
  expect(world.model.requests.map(({ prompt }) => prompt.match(/From (a stranger|the owner)/g))).toEqual([
    ['From the owner'],
  ]);
});

test("a stranger starts no run, by name or with a copy of the owner's start", async () => {
  const folder = project({ 'workflows/note.flow': 'Bash:"echo ran >> log"' });
  const { taskQueue } = await folder.client().services.up();
  const { client, service, events, whyEnded } = await strangerAt();
  await client.workflow.start('note', { workflowId: 'by-name', taskQueue });
  expect(await whyEnded('by-name')).toMatch(REFUSED);

  expect(
    (await folder.temporal('workflow', 'execute', '--type', 'note', '-t', taskQueue, '-w', 'own')).code,
  ).toBe(0);
  const { workflowType, input } = (await events('own'))[0].workflowExecutionStartedEventAttributes!;
  const copy = {
    namespace,
    workflowId: 'own',
    requestId: 'copy',
    workflowType,
    input,
    taskQueue: { name: taskQueue },
  };
  await service.startWorkflowExecution(copy);
  expect(await whyEnded('own')).toMatch(REFUSED);
  expect(folder.read('log')).toBe('ran\n');
});

test("a stranger's reset runs nothing again, and the owner's goes on", async () => {
  const folder = project();
  const [own, other] = [await waiting(folder, '@go'), await waiting(folder, 'Bash:"echo ran >> log" -> @go')];
  const { service, whyEnded } = await strangerAt();
  const workflowExecution = { workflowId: other.id };
  const workflowTaskFinishEventId = 4 as never;
  await service.resetWorkflowExecution({
    namespace,
    workflowExecution,
    workflowTaskFinishEventId,
    requestId: 'r',
  });
  expect(await whyEnded(other.id)).toMatch(REFUSED);
  expect(folder.read('log')).toBe('ran\n');

  await folder.temporal(
    'workflow',
    'reset',
    '-w',
    own.id,
    '--type',
    'FirstWorkflowTask',
    '--reason',
    'again',
  );
  await own.nextQuestion();
  await own.answer({ decision: 'approve' });
  expect((await own.result()).status).toBe('completed');
});

test('a stranger who acts as a worker gets no command run, and no result taken', async () => {
  const folder = project();
  const handle = await waiting(folder, 'Bash:"echo first" -> @go');
  const { taskQueue: name } = await folder.client().services.up();
  const { client, service, events, whyEnded } = await strangerAt();
  const command = (await events(handle.id))
    .flatMap((event) => event.activityTaskScheduledEventAttributes ?? [])
    .find(({ activityType }) => activityType!.name === 'runCommand')!;
  const [payload] = command.input!.payloads!;
  const forged = Buffer.from(payload.data!).toString().replaceAll('echo first', 'touch forged');
  expect(forged).toContain('touch forged');

  await client.workflow.start('any', { workflowId: 'forger', taskQueue: 'theirs' });
  const { taskToken } = await client.withDeadline(Date.now() + 60_000, () =>
    service.pollWorkflowTaskQueue({ namespace, taskQueue: { name: 'theirs' } }),
  );
  const scheduleActivityTaskCommandAttributes = {
    activityId: '1',
    activityType: command.activityType,
    taskQueue: { name },
    input: { payloads: [{ ...payload, data: Buffer.from(forged) }] },
    startToCloseTimeout: { nanos: 5e8 },
    retryPolicy: { maximumAttempts: 1 },
  };
  await service.respondWorkflowTaskCompleted({
    namespace,
    taskToken,
    commands: [{ commandType: 1, scheduleActivityTaskCommandAttributes }],
  });
  await until(async () =>
    (await events('forger')).some((event) => event.activityTaskTimedOutEventAttributes),
  );
  expect(folder.has('forged')).toBe(false);

  const slow = await folder.start(
    'Bash:"touch began; while [ -e began ]; do sleep 0.1; done" -> Bash:"touch next"',
  );
  await until(() => folder.has('began'));
  const { pendingActivities } = (await client.workflow.getHandle(slow.id).describe()).raw;
  await client.activity.complete({ workflowId: slow.id, activityId: pendingActivities![0].activityId! }, {});
  expect(await whyEnded(slow.id)).toMatch(REFUSED);
  expect(folder.has('next')).toBe(false);
  await until(async () => (await slow.status()).status !== 'running');
});

test("a schedule runs when it is due or the owner triggers it, and not at a stranger's word", async () => {
  const folder = project({
    'workflows/yearly.flow': YEARLY,
    'workflows/often.flow': 'Bash:"touch often"',
  });
  const { taskQueue } = await folder.client().services.up();
  const often = ['--schedule-id', 'often', '--interval', '2s', '--type', 'often', '-t', taskQueue];
  await folder.temporal('schedule', 'create', ...often, '--remaining-actions', '1');
  await until(() => folder.has('often'));

  const { id } = await folder.json('schedule', 'add', 'yearly');
  await folder.tenuto('schedule', 'trigger', 'yearly');
  await until(() => folder.read('log') === 'ran\n');
  const { client, whyEnded } = await strangerAt();
  const schedule = client.schedule.getHandle(id);
  const run = (handle: typeof schedule, index: number) =>
    until(async () => (await handle.describe()).info.recentActions[index]?.action.workflow.workflowId);
  const { takenAt } = (await schedule.describe()).info.recentActions[0];
  await until(() => Date.now() > takenAt.getTime() + 1000);
  await schedule.trigger('ALLOW_ALL');
  expect(await whyEnded(await run(schedule, 1))).toMatch(REFUSED);
  await schedule.update((previous) => ({ ...previous, spec: { intervals: [{ every: '1s' }] } }));
  expect(await whyEnded(await run(schedule, 2))).toMatch(REFUSED);
  await schedule.delete();

  const theirs = await client.schedule.create({
    scheduleId: 'theirs',
    spec: {},
    action: { type: 'startWorkflow', workflowType: 'yearly', taskQueue },
    state: { triggerImmediately: true },
  });
  expect(await whyEnded(await run(theirs, 0))).toMatch(REFUSED);
  expect(folder.read('log')).toBe('ran\n');
});

test('no page reaches the ports behind the guard, and the UI says what it cannot do', async () => {
  const { ui } = await project().client().services.up();
  const { guard, otherPorts } = stateOf(world.tenutoHome);
  const answers = await Promise.all(
    otherPorts!.map((port) =>
      fetch(`http://127.0.0.1:${port}/api/v1/namespaces`).then(
        ({ status }) => status,
        ({ cause }) => (cause.message === 'bad port' ? port : 'not HTTP'),
      ),
    ),
  );
  const { uiPort, metricsPort } = guard!.inner;
  expect(answers.sort()).toEqual([403, uiPort, metricsPort, ...Array(4).fill('not HTTP')].sort());
  expect(await statusOf(`${ui}/api/v1/namespaces/default/workflows/any/signal/answer`, {}, 'POST')).toBe(403);
});

describe('a server that the first release left running', () => {
  let released: string;
  beforeAll(() => void (released = buildRelease()));

  test.each([
    ['a namespace', []],
    ['stamps', ['unshare', 'bwrap']],
  ])('is replaced by one with %s, and its runs and schedules go on', async (name, missing) => {
    const TENUTO_HOME = join(world.root, name);
    const folder = world
      .project({
        'workflows/yearly.flow': YEARLY,
        'f.flow': '@one -> Bash:"echo 1 >> steps" -> @two -> Bash:"echo 2 >> steps"',
      })
      .withEnv({ TENUTO_HOME, PATH: pathWithout(world, ...missing) });
    world.afterTest(() => folder.client().services.down());
    const old = async (...args: string[]) =>
      (await folder.spawn(process.execPath, [released, ...args]).ended).stdout;
    const before = JSON.parse(await old('up', '--json'));
    const asks = () => until(async () => JSON.parse(await old('status', 'open', '--json')).questions[0]);
    await old('schedule', 'add', 'yearly');
    await old('run', 'f.flow', '--id', 'open', '--detach');
    await asks();
    await old('approve', 'open');
    await until(() => folder.has('steps'));
    await asks();

    expect((await folder.tenuto('approve', 'open')).code).toBe(0);
    expect((await folder.tenuto('watch', 'open')).code).toBe(0);
    expect(folder.read('steps')).toBe('1\n2\n');
    expect(isRunning(before.serverPid)).toBe(false);
    expect(await folder.json('up')).toMatchObject({ address: before.address, ui: before.ui });
    await folder.tenuto('schedule', 'trigger', 'yearly');
    await until(() => folder.read('log') === 'ran\n');
  });
});
