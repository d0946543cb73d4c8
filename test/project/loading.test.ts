import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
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

/** The files that a program of ours has loaded when it exits. */
function loadedByProgram(main: string, ...args: string[]): string[] {
  const script = `
    process.on('exit', () => require('fs').writeSync(3, JSON.stringify(Object.keys(require.cache))));
    process.execArgv = [];
    require('module').runMain();
  `;
  const { output } = spawnSync(process.execPath, ['-e', script, join(DIST, main), ...args], {
    env: {},
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  return JSON.parse(output[3]!);
}

describe('at its start, a worker', () => {
  let loaded: string[];
  // With no arguments it stops as soon as it is loaded.
  beforeAll(() => void (loaded = loadedByProgram('worker/main.js')));

  test('loads every file of ours that it may run, so that an upgrade cannot mix two versions in it', () => {
    const own = loaded.filter((file) => file.startsWith(DIST));
    const imported = own.flatMap((file) =>
      [...readFileSync(file, 'utf8').matchAll(/\brequire\("(\.[^"]*)"\)/g)].map(([, path]) =>
        createRequire(file).resolve(path!),
      ),
    );
    // Only commands and client operations use these, and each of those has a process of its own.
    const forClients =
      /(^|\/)(client|display)\/|^project\/workspace\.js$|^features\/(snapshots\/resume|search\/background)\.js$/;
    const late = imported.filter((file) => !own.includes(file)).map((file) => relative(DIST, file));
    expect(own).toContain(join(DIST, 'activities', 'mcp', 'connection.js'));
    expect(late.filter((file) => !forClients.test(file))).toEqual([]);
  });

  test('loads no package that is heavy or bound to a platform', () => {
    const heavy = /node_modules\/(@anthropic-ai|openai|@modelcontextprotocol|proxy-chain|koffi|@vscode)\//;
    expect(loaded.filter((file) => heavy.test(file))).toEqual([]);
  });
});

test('`tenuto --help` loads the declarations of the commands, and nothing that they run on', () => {
  const loaded = loadedByProgram('cli/run-program.js', '--help');
  expect(loaded).toContain(join(DIST, 'cli', 'commands', 'runs.js'));
  const packages = loaded.filter((file) => file.includes('node_modules'));
  expect(packages.filter((file) => !file.includes('commander'))).toEqual([]);
  expect(loaded.filter((file) => /dist\/(features|activities|dashboard)\//.test(file))).toEqual([]);
});

test('`tenuto check` loads neither the settings nor the storage', () => {
  const loaded = loadedByProgram(
    'cli/run-program.js',
    'check',
    join(REPOSITORY, 'library/starter/hello.flow'),
  );
  expect(loaded).toContain(join(DIST, 'project', 'check.js'));
  expect(
    loaded.filter((file) => /node_modules\/zod\/|dist\/storage\/(?!ephemeral|package)/.test(file)),
  ).toEqual([]);
});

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
    require('./cli/program').createProgram();
    await testFlow('../library/starter/hello.flow.test', require('./features').openWorkspace());
  `;
  const loaded = loadedBy('', work);
  expect(loaded).toContain(join(DIST, 'interpreter', 'run-node.js'));
  expect(loaded.filter((file) => file.includes('@temporalio'))).toEqual([]);
});
