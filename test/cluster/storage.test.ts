import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDeploymentSettings } from '../../project/settings/deployment';
import { Home } from '../../storage/home';
import { filesIn, KEY, OTHER_KEY } from './support';

const folder = () => mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'home-'));
const home = (keys = '', path = folder()) =>
  new Home(path, readDeploymentSettings({ TENUTO_ENCRYPTION_KEY: keys }));
const BUCKET = {
  TENUTO_S3_URL: 'http://127.0.0.1:1/bucket',
  TENUTO_S3_ACCESS_KEY_ID: 'id',
  TENUTO_S3_SECRET_ACCESS_KEY: 'secret',
};

test.each([
  [{ TENUTO_ENCRYPTION_KEY: 'password' }, /^TENUTO_ENCRYPTION_KEY must be 32 bytes in base64/],
  [{ TENUTO_POOL: 'a b' }, /^TENUTO_POOL must be 1 to 64 letters/],
  [{ TENUTO_POOL: 'team' }, 'TENUTO_POOL also needs TEMPORAL_ADDRESS and TENUTO_S3_URL'],
  [
    { ...BUCKET, TENUTO_S3_ACCESS_KEY_ID: '' },
    'TENUTO_S3_SECRET_ACCESS_KEY also needs TENUTO_S3_ACCESS_KEY_ID',
  ],
  [
    { ...BUCKET, TENUTO_S3_SECRET_ACCESS_KEY: '' },
    'TENUTO_S3_ACCESS_KEY_ID also needs TENUTO_S3_SECRET_ACCESS_KEY',
  ],
  [{ ...BUCKET, TENUTO_S3_URL: 's3://bucket' }, 'TENUTO_S3_URL must be an http or https URL'],
  [{ TENUTO_GC_GRACE: '7' }, /^TENUTO_GC_GRACE must be a duration/],
  [{ TENUTO_GC_GRACE: '-1d' }, 'TENUTO_GC_GRACE must not be negative'],
  [{ TENUTO_DRAIN_TIME: 'soon' }, /^TENUTO_DRAIN_TIME must be a duration/],
  [{ TENUTO_DRAIN_TIME: '30d' }, 'TENUTO_DRAIN_TIME must be a day at most'],
  [{ TENUTO_METRICS_ADDRESS: '9464' }, 'TENUTO_METRICS_ADDRESS must be like 127.0.0.1:9464'],
])('%j is refused', (variables, message) => {
  expect(() => readDeploymentSettings(variables)).toThrow(message);
});

test('a secret that is sealed with the shared key opens in another home, and with no other key', async () => {
  const token = await home(KEY).vault.seal('hunter2');
  expect(home(`${OTHER_KEY},${KEY}`).vault.unseal(token)).toBe('hunter2');
  expect(() => home(OTHER_KEY).vault.unseal(token)).toThrow(/neither in TENUTO_ENCRYPTION_KEY nor in/);
});

test('a pool refuses a secret that its other machines could not open', async () => {
  await expect(new Home(folder(), { pool: 'team' }).vault.seal('hunter2')).rejects.toThrow(
    /secrets need TENUTO_ENCRYPTION_KEY/,
  );
});

test('an encrypted blob is stored once, needs its key, and shows damage', async () => {
  const { blobs, path } = home(KEY);
  const hash = await blobs.putJson('text');
  expect(await blobs.putJson('text')).toBe(hash);
  expect(await home().blobs.putJson('text')).not.toBe(hash);
  await expect(home(OTHER_KEY, path).blobs.get(hash)).rejects.toThrow(/a key that is not in/);

  const [file, ...others] = filesIn(join(path, 'blobs'));
  expect(others).toEqual([]);
  writeFileSync(file!, readFileSync(file!).subarray(0, -1));
  await expect(blobs.get(hash)).rejects.toThrow(/damaged/);
});
