import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { Home } from '../../storage/home';
import { dataConverter } from '../../storage/payloads';
import { type Folder, until, useWorld } from '../support/world';
import { filesIn, KEY } from './support';

const world = useWorld();
let connection: Connection;
let client: Client;
let address: string;

beforeAll(async () => {
  // The server deletes a workflow only once its queues have noted that they are past it, by default after 30 s.
  const hurry = ['transfer', 'visibility'].map(
    (queue) => `--dynamic-config-value 'history.${queue}ProcessorUpdateAckInterval="200ms"'`,
  );
  const program = join(world.root, 'temporal');
  writeFileSync(
    program,
    `#!/bin/sh\n[ "$1" = server ] || exec temporal "$@"\nexec temporal "$@" ${hurry.join(' ')}\n`,
    { mode: 0o755 },
  );
  ({ address } = await world.folder().withEnv({ TENUTO_TEMPORAL_BIN: program }).client().services.up());
  connection = await Connection.connect({ address });
  client = new Client({ connection, dataConverter: dataConverter(new Home(world.tenutoHome)) });
});
afterAll(() => connection.close());

const blobs = () => filesIn(join(world.tenutoHome, 'blobs')).filter((path) => !path.endsWith('.json'));
const spools = () => readdirSync(join(world.tenutoHome, 'spools'));
const cleanUp = (folder = world.folder()) =>
  folder.withEnv({ TENUTO_GC_GRACE: '0' }).client().services.cleanUp();

/** As when their retention ends. */
async function forget(query: string) {
  const { namespace } = client.options;
  await until(async () => {
    const { executions } = await client.workflowService.listWorkflowExecutions({ namespace, query });
    for (const { execution: workflowExecution, closeTime } of executions) {
      const request = { namespace, workflowExecution };
      if (closeTime) await client.workflowService.deleteWorkflowExecution(request).catch(() => undefined);
    }
    return executions.length === 0;
  });
}

async function listed(id: string) {
  const query = `WorkflowId = '${id}' AND ExecutionStatus != 'Running'`;
  await until(async () => (await client.workflow.count(query)).count > 0);
}

async function converse(folder: Folder, id: string) {
  const flow = `Bash:"seq 30000":shared -> general-purpose:"Work on ${id}" -> Bash:"test -e fixed"`;
  expect((await folder.run(flow, { id })).status).toBe('failed');
  await listed(id);
  // The large answers to its queries, which no history names.
  await cleanUp();
}

test('what only a forgotten run needed goes, and what another shares with it stays', async () => {
  world.model.script = ({ turn }) =>
    turn === 1 ? { tools: [{ name: 'bash', input: { command: 'echo same' } }] } : 'Done.';
  const folder = world.folder();
  await converse(folder, 'kept');
  const needed = { blobs: blobs(), spools: spools() };
  await converse(folder, 'gone');
  const all = blobs();
  expect(await cleanUp()).toMatchObject({ blobs: 0, spools: 0 });

  await forget("WorkflowId STARTS_WITH 'gone'");
  expect(await folder.client().services.cleanUp()).toMatchObject({ blobs: 0, spools: 0 });
  const eager = folder.withEnv({ TENUTO_GC_GRACE: '0' });
  expect((await eager.tenuto('gc', '--dry-run')).stdout).toMatch(/^Would remove \d+ blobs .* of 1 run\.\n$/);
  expect(blobs()).toEqual(all);
  expect(await cleanUp()).toMatchObject({ blobs: all.length - needed.blobs.length, spools: 1 });
  expect({ blobs: blobs(), spools: spools() }).toEqual(needed);
});

test('a resumed run keeps the logs of the attempt before it, after that is forgotten', async () => {
  const folder = world.folder();
  const { id } = await folder.run('Bash:"echo early words; seq 30001":big -> Bash:"test -e fixed"');
  const { runId } = await client.workflow.getHandle(id).describe();
  folder.write({ fixed: '' });
  expect((await folder.tenuto('resume', id)).code).toBe(0);
  await forget(`RunId = '${runId}'`);
  await listed(id);
  await cleanUp();
  expect((await folder.tenuto('logs', id)).stdout).toContain('early words');
  expect((await (await folder.client().find(id)).status()).vars.big).toMatch(/\n30001$/);
});

test('a schedule keeps the blob that holds its input, until it is deleted', async () => {
  await cleanUp();
  const schedule = await client.schedule.create({
    scheduleId: 'large',
    spec: {},
    action: { type: 'startWorkflow', workflowType: 'f', taskQueue: 'tenuto-x', args: ['x'.repeat(100_000)] },
  });
  const { namespace } = client.options;
  const count = async () => (await client.workflowService.listSchedules({ namespace })).schedules.length;
  await until(count);
  expect((await cleanUp()).blobs).toBe(0);
  await schedule.delete();
  await until(async () => (await count()) === 0);
  expect((await cleanUp()).blobs).toBe(1);
});

test('storing old content again makes it young', async () => {
  const store = new Home(world.tenutoHome).blobs;
  const age = (hash: string) =>
    utimesSync(join(world.tenutoHome, 'blobs', hash.slice(0, 2), hash.slice(2)), 1, 1);
  age(await store.putJson('stored once'));
  age(await store.putJson('stored twice'));
  const again = await store.putJson('stored twice');
  expect((await world.folder().client().services.cleanUp()).blobs).toBe(1);
  expect(await store.getJson(again)).toBe('stored twice');
});

test('a home that serves two clusters keeps what the other needs, and its worker cleans up by itself', async () => {
  await world.folder().temporal('operator', 'namespace', 'create', '-n', 'other');
  const other = world.project().withEnv({ TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'other' });
  await until(() =>
    other
      .client()
      .list()
      .catch(() => undefined),
  );
  const { id } = await other.run('Bash:"seq 30002":big');
  const before = { blobs: blobs(), spools: spools() };
  const { others } = await cleanUp();
  expect(others).toMatchObject([{ name: `${address}, namespace other` }]);
  expect({ blobs: blobs(), spools: spools() }).toEqual(before);

  // Once it has said what it needs, the rest can go.
  const stray = join(world.tenutoHome, 'spools', 'stray');
  mkdirSync(stray);
  await until(async () => (await other.client().list()).length > 0);
  await cleanUp(other);
  const tidy = world.project().withEnv({ TENUTO_GC_INTERVAL: '1s', TENUTO_GC_GRACE: '0' });
  const { workerPid } = await tidy.client().services.up();
  await until(() => !existsSync(stray));
  process.kill(workerPid!, 'SIGKILL');
  expect((await other.tenuto('logs', id)).stdout).toContain('30002');
  expect((await (await other.client().find(id)).status()).vars.big).toMatch(/\n30002$/);
  rmSync(others[0]!.entry);
});

test('nothing is removed while any run cannot be read', async () => {
  const locked = world.project().withEnv({ TENUTO_ENCRYPTION_KEY: KEY });
  await listed((await locked.run('Bash:"seq 30003"')).id);
  const before = blobs();
  await expect(cleanUp()).rejects.toThrow(/the clean-up stopped, because a run is encrypted/);
  expect(blobs()).toEqual(before);
  await cleanUp(locked);
  expect(await locked.json('status', 'last')).toMatchObject({ output: expect.stringMatching(/\n30003$/) });
});
