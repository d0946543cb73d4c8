import { symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Folder, useWorld } from '../support/world';

const world = useWorld();

async function dashboard(folder: Folder) {
  const url = await folder.dashboard();
  const authorization = `Bearer ${url.searchParams.get('token')}`;
  const ask = (path: string, headers: object = { authorization }, body?: object) =>
    new Promise<{ status?: number; body: string }>((resolve, reject) =>
      request(
        url.origin + path,
        { headers: { ...headers }, method: body ? 'POST' : 'GET' },
        async (response) => resolve({ status: response.statusCode, body: await text(response) }),
      )
        .on('upgrade', (_, socket) => socket.destroy() && resolve({ status: 101, body: '' }))
        .on('error', reject)
        .end(body && JSON.stringify(body)),
    );
  return { url, authorization, ask };
}

test('every request needs the token, our own Host and no foreign Origin', async () => {
  const { url, authorization, ask } = await dashboard(world.folder());
  const socket = {
    connection: 'upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': '13',
    'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==',
  };
  const script = /src="(\/page\/[^"]+)"/.exec((await ask('/')).body)![1]!;
  expect(url.hostname).toBe('127.0.0.1');
  expect(await ask('/api/runs')).toEqual({ status: 200, body: '[]' });
  const statuses = await Promise.all(
    [
      ask(script, {}),
      ask('/api/live/runs', { ...socket, authorization }),
      ask('/', {}),
      ask('/api/runs', { authorization: 'Bearer guess' }),
      ask(script.replace(/page\/[^/]+/, 'page/guess'), {}),
      ask('/api/live/runs', socket),
      ask('/api/runs', { authorization, host: 'example.com' }),
      ask('/api/runs', { authorization, origin: 'http://example.com' }),
      ask('/api/live/runs', { ...socket, authorization, origin: 'http://example.com' }),
    ].map(async (reply) => (await reply).status),
  );
  expect(statuses).toEqual([200, 101, 401, 401, 401, 401, 403, 403, 403]);
});

test('only flow files inside the project are read, written or run', async () => {
  const outside = world.project({ 'other.flow': 'Bash:"touch ran"' });
  const project = world.project({ '.env': 'KEY=1', 'own.flow': 'Bash:"true"' });
  symlinkSync(join(project.path, '.env'), join(project.path, 'env.flow'));
  symlinkSync(outside.path, join(project.path, 'workflows'));
  const { ask, authorization } = await dashboard(project);
  const post = (path: string, body: object) => ask(path, { authorization }, body);

  for (const path of [
    '.env',
    'env.flow',
    'workflows/other.flow',
    'workflows/new.flow',
    '../new.flow',
    join(outside.path, 'other.flow'),
  ]) {
    const replies = [
      await ask(`/api/flows/file?path=${encodeURIComponent(path)}`),
      await post('/api/flows/file', { path, text: '', version: null }),
      await post('/api/runs', { path }),
    ];
    expect([path, ...replies.map(({ status }) => status)]).toEqual([path, 403, 403, 403]);
  }
  expect((await post('/api/flows/copy', { name: 'quick' })).status).toBe(403);
  expect(JSON.parse((await ask('/api/flows')).body).files).toEqual(['own.flow']);
  expect((await post('/api/flows/file', { path: 'own.flow', text: '', version: 'stale' })).status).toBe(409);
  expect(await post('/api/runs', { path: 1 })).toMatchObject({
    status: 400,
    body: expect.stringContaining('path'),
  });
});
