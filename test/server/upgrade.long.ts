import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { programToRestart } from '../../client/local/temporal-program';
import type { Variables } from '../../project/variables';
import { isNewer, PINNED } from '../../server/versions';
import { Home } from '../../storage/home';
import { Folder, useWorld } from '../support/world';

const world = useWorld();

const pinned = () => realpathSync(join(process.env.TENUTO_TEST_ROOT!, 'bin', 'temporal'));

/** A folder with a `temporal` that claims this version. It is the real one, after the commands of `first`. */
function claiming(version: string, first = '') {
  const script = `#!/bin/sh\n[ "$1" = --version ] && exec echo 'temporal version 9 (Server ${version}, UI 9)'\n${first}\nexec '${pinned()}' "$@"\n`;
  const { path } = world.folder({ temporal: script });
  chmodSync(join(path, 'temporal'), 0o755);
  return path;
}

const named = (folder: string) => ({ TENUTO_TEMPORAL_BIN: join(folder, 'temporal') });
const home = () => new Folder(world, world.tenutoHome, {});
const database = () =>
  createHash('sha256')
    .update(readFileSync(join(world.tenutoHome, 'temporal.db')))
    .digest('hex');

// Each test goes on with the home of the one before it.
let folder: Folder;
let id: string;

beforeAll(async () => {
  folder = world.folder();
  const handle = await folder.withEnv(named(claiming('1.30.2'))).start('Bash:"echo once >> log" -> @review');
  await handle.nextQuestion();
  ({ id } = handle);
});
beforeEach(() => folder.client().services.down());

test('versions are in order', () => {
  const versions = ['1.9.0', '1.30.2', '1.31.0-99.0', '1.31.0-150.0', '1.31.0', '1.31.1'];
  expect(versions.toReversed().sort((left, right) => (isNewer(left, right) ? 1 : -1))).toEqual(versions);
});

test('a version that fails on a copy leaves the database as it was, and says what to do', async () => {
  const before = database();
  const ruin =
    'while [ "$1" != --db-filename ]; do shift; done; echo ruined > "$2"; echo no such column; exit 1';
  const { code, stderr } = await folder.withEnv(named(claiming('1.40.0', ruin))).tenuto('ls');
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /1.40.0 failed its trial.*TENUTO_TEMPORAL_BIN to a `temporal` with server 1.30.2.*no such column/s,
  );
  expect([database(), home().read('temporal.version'), home().has('trial')]).toEqual([
    before,
    '1.30.2\n',
    false,
  ]);
});

test('the pinned version takes over after a backup and a trial, and an open run goes on', async () => {
  const before = readFileSync(join(world.tenutoHome, 'temporal.db'));
  const { stderr } = await folder.tenuto('approve', id);
  expect(stderr).toMatch(`server ${PINNED.server} now opens the database`);
  expect(readFileSync(join(world.tenutoHome, 'backups/temporal-1.30.2/temporal.db')).equals(before)).toBe(
    true,
  );
  expect(await (await folder.client().find(id)).result()).toMatchObject({ status: 'completed' });
  expect([folder.read('log'), home().read('temporal.version')]).toEqual(['once\n', `${PINNED.server}\n`]);
  expect((await folder.temporal('workflow', 'list', '--query', 'WorkflowType="trial"')).stdout.trim()).toBe(
    '',
  );
});

test('another version on the PATH is passed over, also in a home with no record', async () => {
  rmSync(join(world.tenutoHome, 'temporal.version'));
  const PATH = claiming('1.40.0', 'exit 1') + delimiter + folder.env.PATH;
  expect(await folder.withEnv({ PATH }).tenuto('status', id)).toMatchObject({ code: 0, stderr: '' });
  expect(home().read('temporal.version')).toBe(`${PINNED.server}\n`);
});

test('a database from a newer server is not given to the pinned one', async () => {
  writeFileSync(join(world.tenutoHome, 'temporal.version'), '1.40.0\n');
  const refused = await folder.tenuto('ls');
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is from Temporal server 1.40.0'),
  });
  const PATH = claiming('1.40.0') + delimiter + folder.env.PATH;
  expect(await folder.withEnv({ PATH }).tenuto('status', id)).toMatchObject({ code: 0, stderr: '' });
});

test('a server that dies does not come back as the version that has replaced its program', async () => {
  const replaced = claiming('1.40.0');
  const other = claiming('1.40.0');
  const variables = { ...folder.env, PATH: other + delimiter + folder.env.PATH } as Variables;
  const restart = () => programToRestart(new Home(world.tenutoHome), variables, join(replaced, 'temporal'));
  expect(await restart()).toBe(join(replaced, 'temporal'));
  copyFileSync(join(claiming('1.41.0'), 'temporal'), join(replaced, 'temporal'));
  expect(await restart()).toBe(join(other, 'temporal'));
});

test('a home with no record, whose program has been replaced since, gets a backup and a trial', async () => {
  rmSync(join(world.tenutoHome, 'temporal.version'));
  chmodSync(JSON.parse(home().read('server/state.json')).program, 0o700);
  expect((await folder.tenuto('status', id)).stderr).toMatch(/after a trial on a copy.*temporal-unknown/);
});
