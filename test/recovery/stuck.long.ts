import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { Home } from '../../storage/home';
import { type Folder, gate, isRunning, until, useWorld } from '../support/world';

const world = useWorld();

const workers = () => {
  const home = new Home(world.tenutoHome);
  return home.workerNames().flatMap((name) => home.worker(name).pid() ?? []);
};

const raw = <T>(folder: Folder, work: (client: Client) => Promise<T>) =>
  folder.client()['engine'].call(work, { extraMs: 60_000 });

/** With no worker running, answers a task of the run with a command that its code would never issue. */
function spoilHistory(folder: Folder, id: string) {
  return raw(folder, async ({ workflow, workflowService }) => {
    const [namespace, handle] = ['default', workflow.getHandle(id)];
    await workflowService.resetStickyTaskQueue({ namespace, execution: { workflowId: id } });
    await handle.signal('nothing');
    const taskQueue = { name: (await handle.describe()).taskQueue };
    const { taskToken } = await workflowService.pollWorkflowTaskQueue({ namespace, taskQueue });
    const timer = { timerId: '999', startToFireTimeout: { seconds: 3600 as never } };
    await workflowService.respondWorkflowTaskCompleted({
      namespace,
      taskToken,
      commands: [{ commandType: 3, startTimerCommandAttributes: timer }],
    });
  });
}

test('a closed run is read with no worker, and none is started', async () => {
  const folder = world.folder();
  const { id } = await folder.run('Plan:plan -> Bash:"echo out; exit 3"');
  await folder.tenuto('down');
  expect(await folder.json('status', id)).toMatchObject({ status: 'failed', vars: { plan: 'Done.' } });
  expect((await folder.tenuto('status', id)).stdout).toContain('exit code 3');
  expect((await folder.tenuto('logs', id)).stdout).toContain('out');
  expect(workers()).toEqual([]);
});

test('a run that cannot be replayed goes on by itself, with its question and its command', async () => {
  const folder = world.folder();
  const handle = await folder.start(
    'Plan:plan -> [ @review:note || Bash:"echo x >> log; until [ -e go ]; do sleep 0.05; done" ] -> Bash:"echo {plan} {note}"',
  );
  const question = await handle.nextQuestion();
  await until(() => folder.has('log'));
  await folder.tenuto('down');
  await spoilHistory(folder, handle.id);

  expect((await handle.status()).questions).toEqual([question]);
  await folder.temporal(
    'workflow',
    'signal',
    '-w',
    handle.id,
    '--name',
    'answer',
    '--input',
    '{"decision":"approve","note":"yes"}',
  );
  folder.write({ go: '' });
  // Only Temporal's own client looks, so it is the worker that sees the need.
  await until(
    async () => (await raw(folder, ({ workflow }) => workflow.getHandle(handle.id).describe())).closeTime,
  );
  expect(await handle.result()).toMatchObject({ status: 'completed', output: 'Done. yes' });
  expect([folder.read('log'), world.model.requests.length]).toEqual(['x\n', 1]);
});

test('so does one whose task had timed out, though the worker then reports no failure', async () => {
  const folder = world.folder();
  const handle = await folder.start('@review -> Bash:"touch done"');
  await handle.nextQuestion();
  await folder.tenuto('down');
  await spoilHistory(folder, handle.id);
  await raw(folder, async ({ workflow, workflowService }) => {
    const run = workflow.getHandle(handle.id);
    await run.signal('answer', { decision: 'approve' });
    const taskQueue = { name: (await run.describe()).taskQueue };
    await workflowService.pollWorkflowTaskQueue({ namespace: 'default', taskQueue });
  });
  await folder.tenuto('up');
  await until(() => folder.has('done'), 100_000);
  expect((await handle.result()).status).toBe('completed');
}, 180_000);

test('a terminated run is read, and resumes with its finished steps and its conversation', async () => {
  const held = gate();
  world.model.script = async ({ turn }) => {
    if (turn === 2) await held.opened;
    return turn === 1 ? { tools: [{ name: 'bash', input: { command: 'echo tool >> log' } }] } : 'Finished.';
  };
  const folder = world.folder();
  const handle = await folder.start(
    'Bash:"echo a >> log; echo A":a -> [ general-purpose:work || Bash:"[ -e pid ] || { echo $$ > pid; sleep 600; }" ] -> Bash:"echo {a} {work}"',
  );
  await until(() => world.model.requests.length === 2 && folder.read('pid'));
  await folder.temporal('workflow', 'terminate', '-w', handle.id);
  expect(await handle.status()).toMatchObject({ status: 'cancelled', vars: { a: 'A' } });

  held.open();
  const resumed = await folder.client().resume(handle.id);
  expect(isRunning(folder.read('pid'))).toBe(false);
  expect((await resumed.result()).output).toBe('A Finished.');
  expect(folder.read('log')).toBe('a\ntool\n');
  expect(world.model.requests.map(({ turn }) => turn)).toEqual([1, 2, 2]);
});

test('a reset with the Temporal CLI runs the flow again', async () => {
  const folder = world.folder();
  const handle = await folder.start('Bash:"echo a >> log" -> @review');
  await handle.nextQuestion();
  await folder.temporal(
    'workflow',
    'reset',
    '-w',
    handle.id,
    '--type',
    'FirstWorkflowTask',
    '--reason',
    'again',
  );
  await handle.nextQuestion();
  await handle.answer({ decision: 'approve' });
  expect((await handle.result()).status).toBe('completed');
  expect(folder.read('log')).toBe('a\na\n');
});

test('cancel ends a run whose worker is frozen, and it can be resumed', async () => {
  const folder = world.folder();
  const handle = await folder.start(
    'Bash:"echo a >> log" -> Bash:"[ -e pid ] || { echo $$ > pid; sleep 600; }"',
  );
  await until(() => folder.read('pid'));
  const [worker] = workers();
  process.kill(worker, 'SIGSTOP');
  try {
    expect((await handle.cancel()).status).toBe('cancelled');
    expect(isRunning(folder.read('pid'))).toBe(false);
  } finally {
    process.kill(worker, 'SIGCONT');
  }
  expect((await (await folder.client().resume(handle.id)).result()).status).toBe('completed');
  expect(folder.read('log')).toBe('a\n');
});

test('with its blobs gone, a run says which it lacks, and cancel ends it', async () => {
  const folder = world.folder();
  const handle = await folder.start('Bash(stdin="{{BIG}}"):"echo $$ > pid; sleep 600"', {
    params: { BIG: 'x'.repeat(100_000) },
  });
  await until(() => folder.read('pid'));
  await folder.tenuto('down');
  rmSync(join(world.tenutoHome, 'blobs'), { recursive: true });

  expect((await folder.tenuto('status', handle.id)).stdout).toMatch(
    /stuck: .*the blob [0-9a-f]{64} is not in/s,
  );
  expect(await folder.tenuto('cancel', handle.id)).toMatchObject({ code: 0 });
  expect(isRunning(folder.read('pid'))).toBe(false);
  expect(await folder.tenuto('resume', handle.id)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: the blob/),
  });
});

test('a mistake in `resume` leaves a stuck run open', async () => {
  const folder = world.folder();
  const handle = await folder.start('Bash:"echo a >> log" -> @review');
  await handle.nextQuestion();
  await folder.tenuto('down');
  await raw(folder, async ({ workflow, workflowService }) => {
    const [namespace, run] = ['default', workflow.getHandle(handle.id)];
    await workflowService.resetStickyTaskQueue({ namespace, execution: { workflowId: handle.id } });
    const taskQueue = { name: (await run.describe()).taskQueue };
    for (const message of ['broken', 'still broken']) {
      await run.signal('nothing');
      const { taskToken } = await workflowService.pollWorkflowTaskQueue({ namespace, taskQueue });
      await workflowService.respondWorkflowTaskFailed({
        namespace,
        taskToken,
        cause: 14,
        failure: { message },
      });
    }
  });

  const client = folder.client();
  await expect(client.resume(handle.id, { from: 'misspelt' })).rejects.toThrow(/misspelt/);
  await expect(client.resume(handle.id, { params: { MISSPELT: 'x' } })).rejects.toThrow(/MISSPELT/);
  const { status } = await raw(folder, ({ workflow }) => workflow.getHandle(handle.id).describe());
  expect(status.name).toBe('RUNNING');

  const resumed = await client.resume(handle.id);
  await resumed.nextQuestion();
  await resumed.answer({ decision: 'approve' });
  expect([(await resumed.result()).status, folder.read('log')]).toEqual(['completed', 'a\n']);
});
