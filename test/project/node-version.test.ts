import { spawnSync } from 'node:child_process';
import { CLI } from '../support/world';

test('a Node that cannot require ES modules is refused, and told which will do', () => {
  const { status, stderr } = spawnSync(
    process.execPath,
    ['--no-experimental-require-module', CLI, '--help'],
    {
      encoding: 'utf8',
      env: {},
    },
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining('needs Node 20.19, 22.12 or later')]);
});
