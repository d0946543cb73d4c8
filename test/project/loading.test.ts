import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { REPOSITORY } from '../support/world';

const DIST = join(REPOSITORY, 'dist');

/** The files that `work` loads, once `setUp` has run. */
function loadedBy(setUp: string, work: string): string[] {
  const script = `
    ${setUp}
    const { compileSource } = require('./project/flows');
    const compile = (text) => compileSource({ text }, { cwd: process.cwd(), homePath: process.cwd(), features });
    const before = new Set(Object.keys(require.cache));
    (async () => {
      ${work}
      console.log(JSON.stringify(Object.keys(require.cache).filter((file) => !before.has(file))));
    })();
  `;
  return JSON.parse(execFileSync(process.execPath, ['-e', script], { cwd: DIST, env: {}, encoding: 'utf8' }));
}

// A worker compiles flows that are started by name, and may do so after an upgrade has changed the files under it.
test('in a worker, compiling a flow loads none of the files that an upgrade replaces', () => {
  const worker = "const features = require('./features/worker').WORKER_FEATURES;";
  const loaded = loadedBy(worker, `compile('Bash:"date":day -> Bash:"echo {day}" -> tenuto:brief()');`);
  expect(loaded.filter((file) => file.startsWith(DIST))).toEqual([]);
});

test('a command loads the operations only for a flow that has one, and even then not Temporal', () => {
  const command = "const features = require('./features').FEATURES;";
  expect(loadedBy(command, `compile('Bash:"date"');`).join()).not.toMatch(/features|zod/);
  const loaded = loadedBy(command, `compile('tenuto:brief()');`);
  expect(loaded).toContain(join(DIST, 'features', 'operations.js'));
  expect(loaded.filter((file) => /@temporalio|dist\/activities/.test(file))).toEqual([]);
});

test('`tenuto test` runs a flow test without loading Temporal', () => {
  const work = `
    const { testFlow } = require('./features/flow-tests');
    require('./cli/commands/test');
    await testFlow('../library/starter/hello.flow.test', require('./features').openWorkspace());
  `;
  const loaded = loadedBy('', work);
  expect(loaded).toContain(join(DIST, 'interpreter', 'run-node.js'));
  expect(loaded.filter((file) => file.includes('@temporalio'))).toEqual([]);
});
