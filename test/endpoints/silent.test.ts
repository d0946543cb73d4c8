import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Context } from '@temporalio/activity';
import { ActivityContext } from '../../activities/context';
import { Allowance } from '../../activities/models/allowance';
import { requestReply } from '../../activities/models/request';
import type { AgentSpec } from '../../protocol/step';
import { Home } from '../../storage/home';
import { useWorld } from '../support/world';

const world = useWorld();

const REFUSAL =
  'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Busy"}}\n\n';

/** What a request is charged when the service answers 200, and then sends only `body`, or stays silent. */
async function usageOf(runner: string, body?: string) {
  const server = createServer((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    if (body) response.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { path: project, env } = world.project({ '.tenuto/config.yaml': 'stallSeconds: 2' });
  const home = new Home(world.tenutoHome);
  const shell = { ...env, ANTHROPIC_BASE_URL: url } as Record<string, string>;
  await home.environments.save('run', { shell, dotenv: {} });
  const context = { run: 'run', project, cwd: project, environment: 'run', secrets: [], spool: 'run/step' };
  const info = { attempt: 1, activityId: randomUUID() };
  jest
    .spyOn(Context, 'current')
    .mockImplementation(() => ({ info, cancellationSignal: new AbortController().signal }) as Context);
  const activity = new ActivityContext({ home, project, name: 'worker' }, context);
  activity.settings.endpoints.silent = { name: 'silent', url } as never;
  const allowance = new Allowance(home.spool(`run/${info.activityId}`), 20);
  const messages = [{ role: 'user' as const, content: 'Go.' }];
  const request = { system: 'Work.', tools: [], messages, onText() {}, allowance };
  try {
    await expect(requestReply(activity, { runner, model: 'stand-in' } as AgentSpec, request)).rejects.toThrow(
      body ? 'Busy' : 'sent no reply',
    );
  } finally {
    server.close().closeAllConnections();
  }
  return allowance.spent;
}

describe.each(['anthropic', 'silent'])('after a 200 from %s', (runner) => {
  test('a request that stalls before its first chunk is counted', async () => {
    expect((await usageOf(runner)).inputTokens).toBeGreaterThan(0);
  });

  test('one that is refused in the stream is free', async () => {
    expect((await usageOf(runner, REFUSAL)).inputTokens).toBe(0);
  });
});
