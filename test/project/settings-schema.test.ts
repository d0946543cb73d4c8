import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { readDeploymentSettings, storageVariables } from '../../project/settings/deployment';
import { readSettings } from '../../project/settings/read';
import { DEPLOYMENT_SETTINGS } from '../../project/settings/schema';
import { fileSchemaOf } from '../../project/settings/setting';

const root = mkdtempSync(join(tmpdir(), 'tenuto-settings-'));
mkdirSync(join(root, '.tenuto'));
afterAll(() => rmSync(root, { recursive: true }));

function read({ home = '', project = '', variables = {} }) {
  writeFileSync(join(root, 'config.yaml'), home);
  writeFileSync(join(root, '.tenuto/config.yaml'), project);
  return readSettings(root, root, variables);
}

test('docs/settings.md has the tables that the schema gives', () => {
  const script = join(__dirname, '../../scripts/settings-docs.js');
  const { stderr, status } = spawnSync(process.execPath, [script, '--check'], { encoding: 'utf8' });
  expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
});

test("a variable wins over the project's file, that over the home's, and that over the default", () => {
  const settings = read({
    home: 'budget: 1\nmodel: home\nfastModel: home\nqueues: { a: 1, b: 1 }',
    project: 'budget: 2\nmodel: project\nqueues: { b: 2 }',
    variables: { TENUTO_BUDGET: '3', TENUTO_MODEL: '' },
  });
  expect(settings).toMatchObject({
    budget: 3,
    model: 'project',
    fastModel: 'home',
    sandbox: 'auto',
    queues: { a: 1, b: 2 },
  });
});

test.each(Object.keys(DEPLOYMENT_SETTINGS))('config.yaml cannot set %s', (key) => {
  expect(() => read({ project: `${key}: x` })).toThrow(`Unrecognized key: "${key}"`);
});

test('a setting stands in a file only if its entry allows that', () => {
  const entry = { type: z.string(), description: '' };
  const schema = fileSchemaOf({ open: { ...entry, inFile: true }, closed: { ...entry, inFile: false } });
  expect([{ open: 'x' }, { closed: 'x' }].map((file) => schema.safeParse(file).success)).toEqual([
    true,
    false,
  ]);
});

test('a default is parsed like a value that a person gave', () => {
  expect(readDeploymentSettings({})).toMatchObject({ drainMs: 120_000, gcGraceMs: 86_400_000, keys: [] });
});

test('a bucket needs only its URL', () => {
  const { bucket } = readDeploymentSettings({ TENUTO_S3_URL: 'http://127.0.0.1:1/bucket/' });
  expect(bucket).toEqual({ url: 'http://127.0.0.1:1/bucket' });
});

test('the variables for storage are the key, the bucket and the clean-up', () => {
  const storage = { TENUTO_ENCRYPTION_KEY: 'x', TENUTO_S3_REGION: 'x', TENUTO_GC_GRACE: 'x' };
  expect(storageVariables({ ...storage, TENUTO_POOL: 'x', TENUTO_S3_URL: '' })).toEqual(storage);
});
