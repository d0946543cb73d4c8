import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { BucketStore } from '../../storage/bucket';
import { type Folder, useWorld } from '../support/world';
import { provide, startBucket } from './support';

const world = useWorld();
const weed = provide('weed', 'seaweedfs');

const [ID, SECRET] = ['made-up-id', 'made-up-secret'];
const KEYS = `aws_access_key_id = ${ID}\naws_secret_access_key = ${SECRET}`;
const ASSUMED = `<Credentials><AccessKeyId>${ID}</AccessKeyId><SecretAccessKey>${SECRET}</SecretAccessKey>
  <Expiration>2100-01-01T00:00:00Z</Expiration></Credentials>`;
/** Its output is too large for a history, so it goes to the bucket. */
const BIG = 'Bash:"yes large | head -n 30000"';

/** Stands in for every AWS service but S3. */
let awsStatus = 200;
const aws = createServer((_, response) => {
  const body = `<AssumeRoleResponse><AssumeRoleResult>${ASSUMED}</AssumeRoleResult></AssumeRoleResponse>`;
  response
    .writeHead(awsStatus)
    .end(awsStatus === 200 ? body : '<ErrorResponse><Error><Code>Away</Code></Error></ErrorResponse>');
});

(weed ? describe : describe.skip)('a real S3 server', () => {
  let bucket: Awaited<ReturnType<typeof startBucket>>;
  let offline: Record<string, string>;
  let url: string;

  beforeAll(async () => {
    await once(aws.listen(0, '127.0.0.1'), 'listening');
    const AWS_ENDPOINT_URL = `http://127.0.0.1:${(aws.address() as AddressInfo).port}`;
    offline = { AWS_EC2_METADATA_DISABLED: 'true', AWS_ENDPOINT_URL };
    Object.assign(process.env, offline);
    bucket = await startBucket(weed!, world.root);
    url = bucket.env.TENUTO_S3_URL;
  });
  afterAll(async () => {
    aws.close().closeAllConnections();
    await bucket.stop();
  });
  beforeEach(() => void (awsStatus = 200));

  // The built one, since the search for credentials starts a file beside it.
  const Built = jest.requireActual('../../dist/storage/bucket').BucketStore as typeof BucketStore;
  const withKeys = (at: string) => new Built({ url: at, accessKeyId: ID, secretAccessKey: SECRET }, {});
  const withProfile = (config: string) => {
    const HOME = world.folder({ '.aws/config': config }).path;
    return new Built({ url }, { ...offline, HOME, PATH: process.env.PATH!, AWS_PROFILE: 'team' });
  };
  const ROLE = `[profile team]\nrole_arn = arn:aws:iam::123456789012:role/made-up\nsource_profile = base
[profile base]\naws_access_key_id = other\naws_secret_access_key = other`;

  test.each(['', '/a/prefix'])(
    'objects are written, read, listed and removed under the path "%s"',
    async (path) => {
      const store = withKeys(url + path);
      const content = randomBytes(3_000_000);
      expect([await store.list('ab/'), await store.read('ab/one')]).toEqual([[], undefined]);
      await store.write('ab/one', content);
      expect(content.equals((await store.read('ab/one'))!)).toBe(true);
      expect(await store.list('ab/')).toMatchObject([{ key: 'ab/one', bytes: content.length }]);
      expect(await store.storedAt('ab/one')).toBeGreaterThan(0);
      await store.remove('ab/one');
      expect(await store.read('ab/one')).toBeUndefined();
    },
  );

  test.each([
    ['keys', `[profile team]\n${KEYS}`],
    ['a role', ROLE],
    [
      'a credential process',
      `[profile team]\ncredential_process = echo '{"Version":1,"AccessKeyId":"${ID}","SecretAccessKey":"${SECRET}"}'`,
    ],
  ])('a profile with %s opens it', async (name, config) => {
    const key = name.replaceAll(' ', '-');
    await withProfile(config).write(key, Buffer.from(name));
    expect(Buffer.from((await withKeys(url).read(key))!).toString()).toBe(name);
  });

  test.each([
    [503, 'Waiting'],
    [403, 'BucketRefusal'],
  ])('a %d in place of a role is a %s', async (status, type) => {
    awsStatus = status;
    await expect(withProfile(ROLE).read('any')).rejects.toMatchObject({ type });
  });

  const project = (files: Record<string, string>): Folder =>
    world.project(files).withEnv({ ...offline, TENUTO_S3_URL: url });

  test('with no credentials, the error says what to set', async () => {
    const { stdout } = await project({}).tenuto('doctor');
    expect(stdout).toMatch(/no credentials .* Set TENUTO_S3_ACCESS_KEY_ID .* or AWS_PROFILE/);
  });

  test('the variables in `.env` reach the command and the worker, and no agent', async () => {
    world.model.script = ({ turn }) =>
      turn === 1 ? { tools: [{ name: 'bash', input: { command: 'env > seen' } }] } : 'Done.';
    const folder = project({
      '.env': `AWS_ACCESS_KEY_ID=${ID}\nAWS_SECRET_ACCESS_KEY=${SECRET}\nAWS_ROLE_SESSION_NAME=made-up-name`,
      'f.flow': `general-purpose:"Look around" -> ${BIG}`,
    });
    const { code, stdout, stderr } = await folder.tenuto('run', 'f.flow');
    expect([code, stdout]).toEqual([0, expect.stringContaining('large')]);
    expect(stderr).not.toMatch(/Warning/);
    expect(folder.read('seen')).toContain('PATH=');
    expect(folder.read('seen')).not.toMatch(/made-up-(id|secret|name)/);
  });

  test('the worker keeps its profile for a shell that names none, and takes another that is named', async () => {
    const plain = project({ config: `[profile team]\n${KEYS}`, 'f.flow': BIG });
    const named = (AWS_PROFILE: string) =>
      plain.withEnv({ AWS_PROFILE, AWS_CONFIG_FILE: join(plain.path, 'config') });
    await named('missing').tenuto('up');
    await named('team').tenuto('up');
    const { id } = await plain.json('run', 'f.flow', '--detach');
    expect(await named('team').json('watch', id)).toMatchObject({ status: 'completed' });
  });
});
