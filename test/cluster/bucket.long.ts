import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { BucketStore } from '../../storage/bucket';
import { CLI, type Folder, until, useWorld } from '../support/world';

const world = useWorld();
process.env.AWS_EC2_METADATA_DISABLED = 'true';

type Refusal = [status: number, code: string];

/** A stand-in for S3, since no real server can be told which requests to refuse. */
const objects = new Map<string, Buffer>();
let refuse: (method: string, body: Buffer) => Refusal | undefined | false;
const server = createServer(async (request, response) => {
  const { method = '' } = request;
  const [url] = request.url!.split('?');
  const body = method === 'PUT' ? await buffer(request) : objects.get(url);
  const [status, code] = refuse(method, body ?? Buffer.alloc(0)) || (body ? [200] : [404, 'NoSuchKey']);
  if (code)
    response
      .writeHead(status, { 'content-type': 'application/xml' })
      .end(`<Error><Code>${code}</Code></Error>`);
  else if (method === 'PUT') response.end(void objects.set(url, body!));
  else response.end(body);
});

const DENIED: Refusal = [403, 'AccessDenied'];
const BIG = 'Bash:"echo ran >> log; yes large | head -n 30000"';
let project: Folder;

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void server.close().closeAllConnections());
beforeEach(async () => {
  refuse = () => undefined;
  project ??= world.project().withEnv({
    TENUTO_S3_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/bucket`,
    AWS_EC2_METADATA_DISABLED: 'true',
    TENUTO_S3_ACCESS_KEY_ID: 'made-up-id',
    TENUTO_S3_SECRET_ACCESS_KEY: 'made-up-secret',
  });
  await project.write({ log: '' }).tenuto('up');
});

const run = (flow: string) => project.write({ 'f.flow': flow }).json('run', 'f.flow');

test.each([
  [403, 'AccessDenied', 'TENUTO_S3_ACCESS_KEY_ID'],
  [401, 'Unauthorized', 'TENUTO_S3_ACCESS_KEY_ID'],
  [404, 'NoSuchBucket', 'TENUTO_S3_URL'],
])('a %d %s fails the run, past any retry, and says what to check', async (status, code, variable) => {
  refuse = (_, body) => body.includes('Think of it') && [status, code];
  const { error } = await run('Plan(retry=3):"Think of it" (if failed)~> Bash:"echo arm >> log"');
  expect(error.message).toMatch(
    new RegExp(`cannot use the bucket at .*: ${code} \\(HTTP ${status}\\). Check ${variable}`),
  );
  expect([project.read('log'), world.model.requests]).toEqual(['', []]);
});

test('a result that cannot be stored fails the run, which goes on once the bucket takes it', async () => {
  refuse = (method, body) => method === 'PUT' && body.length > 100_000 && DENIED;
  const { id, error } = await run(`Bash:"echo first >> log" -> ${BIG}`);
  expect(error.message).toMatch(/cannot use the bucket at .*: AccessDenied/);
  expect(project.read('log')).toBe('first\nran\n');
  refuse = () => undefined;
  expect(await project.json('resume', id)).toMatchObject({ status: 'completed' });
  expect(project.read('log').match(/first/g)).toHaveLength(1);
});

test('an outage is waited out, and status says so', async () => {
  refuse = (_, body) => body.includes('Think of it') && [503, 'SlowDown'];
  const { id } = await project.write({ 'f.flow': 'Plan:"Think of it"' }).json('run', 'f.flow', '--detach');
  await until(async () =>
    /cannot use the bucket at .*: SlowDown/.test((await project.json('status', id)).steps[0]?.action),
  );
  refuse = () => undefined;
  expect(await project.json('watch', id)).toMatchObject({ output: 'Done.' });
});

test('a workflow task that cannot fetch its input names the cause', async () => {
  refuse = (method) => method === 'GET' && DENIED;
  project.write({ 'f.flow': `@value:"${'long '.repeat(20_000)}" -> Bash:"true"` });
  project.spawn(process.execPath, [CLI, 'run', 'f.flow', '--detach', '--id', 'unread']);
  const { failure } = await until(async () => {
    const events = await world
      .folder()
      .history('unread')
      .catch(() => []);
    return events
      .map((event: Record<string, unknown>) => event.workflowTaskFailedEventAttributes)
      .find(Boolean);
  });
  expect(failure.message).toMatch(/^cannot use the bucket at .*: AccessDenied \(HTTP 403\)/);
});

test('a URL with no path is the bucket itself, and requests carry no checksum', async () => {
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const store = new BucketStore({ url, accessKeyId: 'made-up-id', secretAccessKey: 'made-up-secret' }, {});
  const [[request]] = await Promise.all([
    once(server, 'request'),
    store.write('ab/one', Buffer.from('text')),
  ]);
  expect(objects.get('/tenuto/ab/one')?.toString()).toBe('text');
  expect(Object.keys(request.headers).join()).not.toMatch(/checksum|trailer|content-encoding/);
});
