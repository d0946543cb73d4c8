import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { locate } from '../../features/sharing/locate';
import { useWorld } from '../support/world';

const world = useWorld();

const FLOW = '---\ndescription: Tidy up\n---\nExplore:"Look" -> Bash:"touch ran #\x1b[2Khidden"\n';
const entry = (url: string) => ({ author: 'example', description: 'A flow', url });

const files = new Map([
  [
    '/index.json',
    JSON.stringify({
      version: '1.0',
      workflows: { tidy: entry('tidy.flow'), lost: entry('lost.flow'), odd: {} },
    }),
  ],
  ['/tidy.flow', FLOW],
  ['/broken.flow', '[ Bash:"true"'],
  ['/page.flow', '<!DOCTYPE html><title>Sign in</title>'],
  ['/huge.flow', '#'.repeat(6 * 2 ** 20)],
]);
const server = createServer(({ url }, response) => {
  const text = files.get(url!.split('?')[0]!);
  response.writeHead(text ? 200 : 404).end(text);
});
const address = () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const folderWith = (own = {}) => world.folder(own).withEnv({ TENUTO_REGISTRY: `${address()}/index.json` });

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => new Promise((resolve) => server.close(resolve)));

test('it shows what a flow would run, saves it with its source and hash, and does not run it', async () => {
  const folder = folderWith();
  expect((await folder.json('pull')).map(({ name }: { name: string }) => name)).toEqual(['tidy', 'lost']);
  const { stdout } = await folder.tenuto('pull', 'tidy');
  expect(stdout).toContain('Bash  touch ran #\\u{1b}[2Khidden');
  expect(stdout).toContain('Explore  1 step, only reads');
  expect(folder.read('workflows/tidy.flow')).toBe(FLOW);
  expect(JSON.parse(folder.read('workflows/flows.lock')).flows).toEqual({
    'tidy.flow': { url: `${address()}/tidy.flow`, sha256: createHash('sha256').update(FLOW).digest('hex') },
  });
  expect(folder.has('ran')).toBe(false);
  expect((await folder.json('pull', `${address()}/tidy.flow?token=private`)).status).toBe('unchanged');
  expect(folder.read('workflows/flows.lock')).not.toContain('private');
});

test('a file that differs is replaced only when that is asked for', async () => {
  const folder = folderWith({ 'workflows/tidy.flow': 'Bash:"mine"\n' });
  expect(await folder.tenuto('pull', 'tidy')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('-Bash:"mine"'),
  });
  await folder.tenuto('pull', 'tidy', '--as', 'theirs');
  expect([folder.read('workflows/tidy.flow'), folder.read('workflows/theirs.flow')]).toEqual([
    'Bash:"mine"\n',
    FLOW,
  ]);
  expect((await folder.json('pull', 'tidy', '--force')).status).toBe('replaced');
});

test.each([
  ['lost', 'there is no such file (HTTP 404)'],
  ['tidyy', 'did you mean `tidy`?'],
  ['/broken.flow', 'does not compile, so nothing was saved'],
  ['/page.flow', 'that is a web page'],
  ['/huge.flow', 'over the limit of 5 MB'],
])('%s is refused', async (source, message) => {
  const folder = folderWith();
  const { code, stderr } = await folder.tenuto('pull', source.startsWith('/') ? address() + source : source);
  expect(stderr).toContain(message);
  expect(code).not.toBe(0);
  expect(folder.has('workflows')).toBe(false);
});

test.each([
  ['owner/repo/flows/a b.flow', 'https://raw.githubusercontent.com/owner/repo/HEAD/flows/a%20b.flow'],
  [
    'https://github.com/owner/repo/blob/v1/a.flow?plain=1',
    'https://raw.githubusercontent.com/owner/repo/v1/a.flow',
  ],
])('%s stands for a raw file', async (source, url) => {
  expect((await locate(source, `${address()}/index.json`, {})).url.href).toBe(url);
});
