import { setTimeout as sleep } from 'node:timers/promises';
import type { RunHandle } from '../../index';
import { RECOVERY } from '../../record/rebuild';
import { Home } from '../../storage/home';
import { KEYS, onTerminal } from '../support/terminal';
import { type Folder, gate, isRunning, until, useWorld } from '../support/world';
import { saidIn, untilMarked, WAITS } from './support';

const world = useWorld();

const bash = (command: string) => ({ tools: [{ name: 'bash', input: { command } }] });
const said = () => world.model.requests.map(({ body }) => saidIn(body.messages));
const requested = (count: number) => until(() => world.model.requests.length >= count);
const signal = (folder: Folder, { id }: RunHandle, name: string, ...input: string[]) =>
  folder.temporal(
    'workflow',
    'signal',
    '-w',
    id,
    '--name',
    name,
    ...input.flatMap((one) => ['--input', one]),
  );

/** An agent in the middle of its first command. */
async function atWork(flow = 'general-purpose', options = {}) {
  world.model.script = ({ turn }) => (turn === 1 ? bash(WAITS) : 'Done.');
  const folder = world.folder();
  const handle = await folder.start(flow, options);
  await until(() => folder.has('began'));
  return { folder, handle, go: () => folder.write({ go: '' }) };
}

async function killWorkers() {
  const home = new Home(world.tenutoHome);
  const pids = home.workerNames().flatMap((name) => home.worker(name).pid() ?? []);
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  await until(() => !pids.some(isRunning));
}

/** As the worker does for a run that cannot be replayed. */
const recover = (folder: Folder, { id }: RunHandle) =>
  folder.client()['engine'].call(async ({ workflow, workflowService }) => {
    const { events } = await workflow.getHandle(id).fetchHistory();
    await workflowService.resetWorkflowExecution({
      namespace: 'default',
      workflowExecution: { workflowId: id },
      reason: RECOVERY,
      workflowTaskFinishEventId: events!.find((event) => event.workflowTaskCompletedEventAttributes)!.eventId,
      requestId: id,
      resetReapplyExcludeTypes: [1],
    });
  });

describe('tell', () => {
  test('messages follow the tool results, once and in order, across a kill of the worker', async () => {
    const { folder, handle, go } = await atWork();
    const told = await folder.withEnv({ USER: 'ada' }).tenuto('tell', handle.id, 'Use \x1b[31mtabs');
    expect(told).toMatchObject({ code: 0, stderr: expect.stringContaining('took your message') });
    await signal(folder, handle, 'tell', '"not an object"');
    await signal(folder, handle, 'tell', '{"text":"By hand"}');
    await handle.tell('x'.repeat(90_000));
    await killWorkers();
    go();

    expect((await handle.result()).status).toBe('completed');
    expect(said()).toEqual([[], ['Use [31mtabs', 'By hand', 'x'.repeat(90_000)]]);
    expect(JSON.stringify(world.model.requests[1].body.messages)).toMatch(/whole-42.*From ada:/);
    expect((await folder.tenuto('logs', handle.id)).stdout).toContain('message from ada: Use [31mtabs');
    expect((await handle.transcript((await handle.status()).steps[0].id)).changes().at(-1)!.prompt).toContain(
      'From ada:',
    );
    expect(await folder.tenuto('tell', handle.id, 'Late')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has ended'),
    });
  });

  test('an agent that is writing its final reply takes the message and goes on', async () => {
    const writing = gate();
    world.model.script = ({ turn }) => writing.opened.then(() => `Reply ${turn}`);
    const handle = await world.folder().start('Plan');
    await requested(1);
    await handle.tell('Shorter');
    writing.open();
    expect((await handle.result()).output).toBe('Reply 2');
    expect(said()).toEqual([[], ['Shorter']]);
  });

  test('a request that is tried again has the message, and is not made while the run is paused', async () => {
    const refusing = gate();
    world.model.script = () =>
      world.model.requests.length > 1 ? 'Done.' : refusing.opened.then(() => ({ error: { status: 529 } }));
    const handle = await world.folder().start('Plan');
    await requested(1);
    await handle.pause();
    await untilMarked(world, handle, '0', 'interrupted');
    refusing.open();
    await untilMarked(world, handle, '0', 'result.json');
    await handle.tell('Meanwhile');
    await handle.unpause();
    await handle.result();
    expect(said()).toEqual([[], ['Meanwhile']]);
  });

  test("a person's words survive two compactions", async () => {
    const [first, third] = [gate(), gate()];
    const full = { text: 'So far', stopReason: 'model_context_window_exceeded' } as const;
    const replies = [
      first.opened.then(() => full),
      third.opened.then(() => 'Notes.'),
      full,
      'Notes.',
      'Done.',
    ];
    world.model.script = () => replies[world.model.requests.length - 1];
    const handle = await world.folder().start('Plan');
    await requested(1);
    await handle.tell('One');
    first.open();
    await requested(2);
    await handle.tell('Two');
    third.open();
    await handle.result();
    expect([said()[2], said()[4]]).toEqual([
      ['One', 'Two'],
      ['One', 'Two'],
    ]);
  });

  test('a secret of the run reaches the agent, and stays out of the history and the logs', async () => {
    const flow = '---\nparams:\n  KEY: {secret: true}\n---\ngeneral-purpose';
    const { folder, handle, go } = await atWork(flow, { params: { KEY: 'hunter2-hunter2' } });
    await expect(handle.tell('hunter2-hunter2 '.repeat(6000))).rejects.toThrow('at most 100000');
    await handle.tell('Use hunter2-hunter2');
    go();
    await handle.result();
    expect(said()[1]).toEqual(['Use hunter2-hunter2']);
    const signals = await folder.temporal('workflow', 'show', '-w', handle.id, '--detailed');
    expect(signals.stdout).toContain('Use ');
    expect(signals.stdout + (await folder.tenuto('logs', handle.id)).stdout).not.toContain('hunter2');
  });

  test('messages that were never sent go to a retry, and to a resume though that retry never began', async () => {
    const { folder, handle, go } = await atWork('general-purpose(retry=1)');
    const failing = gate();
    world.model.script = () =>
      world.model.requests.length > 2 ? 'Done.' : failing.opened.then(() => ({ error: { status: 400 } }));
    await handle.tell('One');
    go();
    await requested(2);
    await handle.pause();
    await handle.tell('Two');
    failing.open();
    await until(async () => (await handle.status()).steps.some(({ isHeldBack }) => isHeldBack));
    await handle.tell('Three');
    expect((await handle.cancel()).paused).toBeUndefined();
    expect((await (await folder.client().resume(handle.id)).result()).status).toBe('completed');
    expect(said()).toEqual([[], ['One'], ['One', 'Two', 'Three']]);
    expect(world.model.requests[2].turn).toBe(2);
  });
});

describe('pause', () => {
  test('holds steps and requests through `down`, and does not use up a timeout', async () => {
    const folder = world.folder();
    const writing = gate();
    world.model.script = ({ turn }) => (turn === 1 ? writing.opened.then(() => bash('touch tool')) : 'Done.');
    const handle = await folder.start(
      '[ general-purpose(timeout=10s) || [ Bash:"touch began; until [ -e go ]; do sleep 0.05; done" -> Bash:"touch next" ] ]',
    );
    await until(() => folder.has('began') && world.model.requests.length);
    await handle.pause();
    writing.open();
    folder.write({ go: '' });
    const [{ startedAt }] = (await handle.status()).steps;
    await until(async () => (await handle.status()).steps.some(({ isHeldBack }) => isHeldBack));
    await folder.tenuto('down');
    expect((await folder.tenuto('ls', '--open')).stdout).toContain('paused');
    await sleep(Date.parse(startedAt) + 10_500 - Date.now());
    expect((await folder.tenuto('status', handle.id)).stdout).toMatch(
      /starts when the run is unpaused.*paused ·/s,
    );
    expect([folder.has('tool'), folder.has('next'), world.model.requests.length]).toEqual([false, false, 1]);

    await signal(folder, handle, 'unpause');
    expect(await handle.result()).toMatchObject({ status: 'completed', error: null });
    expect([folder.has('tool'), folder.has('next')]).toEqual([true, true]);
  });

  test.each(['a rollover', 'a recovery'])('and messages outlast %s', async (upset) => {
    const isRollover = upset === 'a rollover';
    const { folder, handle, go } = await atWork('general-purpose', isRollover && { maxHistoryEvents: 60 });
    const second = gate();
    world.model.script = ({ turn }) => (turn === 2 ? second.opened.then(() => bash('true')) : 'Done.');
    await handle.tell('Before');
    go();
    await requested(2);
    await handle.pause();
    const runId = async () => (await handle.reader.describe()).runId;
    const [firstRun, texts] = [await runId(), ['Before']];
    do {
      texts.push(`Message ${texts.length}`);
      expect((await handle.tell(texts.at(-1)!)).taken).toBe(true);
      if (!isRollover) await recover(folder, handle);
    } while ((await runId()) === firstRun);
    second.open();
    await untilMarked(world, handle, '2', 'result.json');
    expect((await handle.status()).paused).toBeDefined();
    await handle.tell('After');
    await handle.unpause();
    expect((await handle.result()).status).toBe('completed');
    expect(said()).toEqual([[], ['Before'], [...texts, 'After']]);
  });
});

describe('attach', () => {
  test('is a chat in which the agent uses its tools, and then it finishes its task', async () => {
    const { folder, handle, go } = await atWork('general-purpose(output={count: number})');
    const replies = [bash('touch asked'), 'I made it.', { json: { count: 3 } }];
    world.model.script = ({ turn }) => replies[turn - 2];
    const terminal = onTerminal(folder, 'attach', handle.id);
    await terminal.when('You are talking to', `Make a file${KEYS.enter}`);
    go();
    await terminal.when('I made it.');
    expect((await folder.tenuto('attach', handle.id)).stderr).toContain('another terminal');
    expect([folder.has('asked'), world.model.requests.length]).toEqual([true, 3]);
    await terminal.when('❯', '\x04');

    expect(await terminal.exited).toBe(0);
    expect((await handle.result()).output).toEqual({ count: 3 });
    expect(said().at(-1)).toEqual(['Make a file']);
    expect(world.model.requests.map(({ body }) => body.output_config?.format !== undefined)).toEqual([
      ...[true, false, false, true],
    ]);
  });

  test('ends when its terminal is closed', async () => {
    const { folder, handle, go } = await atWork();
    const terminal = onTerminal(folder, 'attach', handle.id);
    await terminal.when('You are talking to');
    go();
    terminal.close();
    expect((await handle.result()).output).toBe('Done.');
  });
});
