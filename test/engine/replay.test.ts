import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { REPOSITORY } from '../support/world';

const FOLDER = join(REPOSITORY, 'test', 'histories');
const HISTORIES = readdirSync(FOLDER).filter((name) => name.endsWith('.json'));

beforeAll(() => void Runtime.install({ logger: new DefaultLogger('ERROR', () => undefined) }));

const load = (name: string) => JSON.parse(readFileSync(join(FOLDER, name), 'utf8'));

function replay({ workflowId, history }) {
  const workflowBundle = { codePath: join(REPOSITORY, 'dist', 'worker', 'workflows.bundle.js') };
  return Worker.runReplayHistory({ workflowBundle }, history, workflowId);
}

test.each(HISTORIES)('the recorded history %s still replays', async (name) => {
  await expect(replay(load(name))).resolves.toBeUndefined();
});

test('a history that this code would not have made does not replay', async () => {
  const altered = JSON.stringify(load(HISTORIES.find((name) => name.startsWith('steps'))!)).replaceAll(
    '"runCommand"',
    '"other"',
  );
  await expect(replay(JSON.parse(altered))).rejects.toThrow(/nondeterminism/i);
});
