import { createHmac } from 'node:crypto';
import { newAddress, urlOf } from '../../../features/events/triggers/address';
import { WebhookServer } from '../../../features/events/triggers/server';
import type { Watcher } from '../../../features/events/triggers/watcher';
import { signed, siteFor } from './support';

const KEY = Buffer.from('a made-up key for tests');
const SECRET = `whsec_${KEY.toString('base64')}`;

const { home, project, signal, on } = siteFor({ source: 'webhook' });
const take = jest.fn();
const server = new WebhookServer({ home, signal, warn: () => undefined }, (flow) =>
  flow === 'hook' ? (watcher as Watcher) : undefined,
);
let watcher: object;
let url: string;

beforeAll(async () => {
  await home.environments.save('saved', { shell: {}, dotenv: {} });
  const address = await newAddress(project, []);
  expect(await server.listenAt(address)).toBeUndefined();
  url = urlOf(address, 'hook');
});
beforeEach(() => {
  take.mockReset().mockResolvedValue({ runs: ['run'], isNew: true });
  const input = { plan: { trigger: { on } }, setting: { project, cwd: project, environment: 'saved' } };
  watcher = { isCurrent: true, backlog: { waiting: new Map() }, definition: { secret: SECRET, input }, take };
});
afterAll(() => server.listenAt(undefined));

async function post(body: string, headers: Record<string, string> = signed(SECRET, 'id', body), to = url) {
  const response = await fetch(to, { method: 'POST', body, headers });
  await response.text();
  return response.status;
}

test('it takes the signatures of Standard Webhooks and of GitHub', async () => {
  const body = '\ufeff{"name": "Zoë"}\r\n';
  const hub = `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`;
  for (const headers of [signed(KEY, 'a', body), signed(SECRET, 'a', body), { 'x-hub-signature-256': hub }]) {
    expect(await post(body, headers)).toBe(202);
    expect(take.mock.lastCall[0][0].data.body).toEqual({ name: 'Zoë' });
  }
});

test('it stores nothing that it refuses', async () => {
  expect(await post('{}', {})).toBe(401);
  expect(await post('{}', signed('another secret', 'a', '{}'))).toBe(401);
  expect(await post('{"changed": 1}', signed(SECRET, 'a', '{}'))).toBe(401);
  expect(await post('{}', { ...signed(SECRET, 'a', '{}'), 'webhook-id': 'b' })).toBe(401);
  expect(await post('{}', signed(SECRET, 'a', '{}', Math.floor(Date.now() / 1000) - 600))).toBe(401);
  expect(await post('{', { ...signed(SECRET, 'a', '{'), 'content-type': 'application/json' })).toBe(400);
  expect(await post('['.repeat(60) + ']'.repeat(60))).toBe(400);
  expect(await post('x'.repeat(2 ** 20 + 1))).toBe(413);
  expect(await post('{}', undefined, `${url}s`)).toBe(404);
  expect(take).not.toHaveBeenCalled();
  expect(await post('x'.repeat(2 ** 20))).toBe(202);
});

test('an event that cannot be stored is asked for again', async () => {
  take.mockRejectedValue(new Error('no space'));
  expect(await post('{}')).toBe(503);
});

test('only signed deliveries count towards the rate', async () => {
  expect(await post('{}', {})).toBe(401);
  for (let sent = 0; sent < 300; sent++) expect(await post('{}')).toBe(202);
  expect(await post('{}')).toBe(429);
});
