import { randomUUID } from 'node:crypto';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { ActivityContext } from '../../activities/context';
import { Allowance } from '../../activities/models/allowance';
import { requestReply } from '../../activities/models/request';
import type { AgentSpec } from '../../protocol/step';
import { Home } from '../../storage/home';
import { useWorld } from '../support/world';
import { startChatService } from './chat-service';

const world = useWorld();

/** Makes a turn's attempts as Temporal would, without its second between them. Gives each one's failure. */
async function failuresOfTurn(settings: string, runner = 'anthropic') {
  const { path: project, env } = world.project({ '.tenuto/config.yaml': settings });
  const home = new Home(world.tenutoHome);
  await home.environments.save('run', { shell: env as Record<string, string>, dotenv: {} });
  const context = { run: 'run', project, cwd: project, environment: 'run', secrets: [], spool: 'run/step' };
  const info = { attempt: 1, activityId: randomUUID() };
  jest
    .spyOn(Context, 'current')
    .mockImplementation(() => ({ info, cancellationSignal: new AbortController().signal }) as Context);
  const request = {
    system: 'Work.',
    tools: [],
    messages: [{ role: 'user' as const, content: 'Go.' }],
    onText() {},
    allowance: new Allowance(home.spool(`run/${info.activityId}`), 20),
  };
  const failures: ApplicationFailure[] = [];
  for (; !failures.at(-1)?.nonRetryable; info.attempt++) {
    const activity = new ActivityContext({ home, project, name: 'worker' }, context);
    const failure = await requestReply(activity, { runner } as AgentSpec, request).catch((error) => error);
    expect(failure).toBeInstanceOf(ApplicationFailure);
    failures.push(failure);
  }
  return failures;
}

test('rate limits use up none of the 60 attempts, and do not lengthen the first pause', async () => {
  const limit = { status: 429, headers: { 'retry-after': '0.001' } };
  world.model.script = () => ({ error: world.model.requests.length <= 70 ? limit : { status: 500 } });
  const errors = (await failuresOfTurn('')).filter(({ message }) => !message.startsWith('rate limit'));
  expect(errors).toHaveLength(60);
  expect(errors[0].nextRetryDelay).toBeLessThanOrEqual(1000);
  expect(world.model.requests).toHaveLength(130);
});

test('a reply that stands still gets more time with each attempt, and six are all that are paid for', async () => {
  world.model.script = () => ({ text: 'Half', breakStream: 'pings' });
  const failures = await failuresOfTurn('stallSeconds: 0.15');
  // On a busy machine, an attempt may run out of time before its reply begins.
  const waits = failures.flatMap(
    ({ message }) => /nothing more of its reply for (\S+) s/.exec(message)?.[1] ?? [],
  );
  expect(waits).toEqual(['0.15', '0.3', '0.6', '1.2', '1.2', '1.2']);
});

test('a local server that is still reading the prompt gets more time with each attempt', async () => {
  const chat = await startChatService();
  world.afterTest(() => chat.close());
  chat.script = () => ({ breakStream: 'no headers' });
  const endpoints = `endpoints: {local: {url: "${chat.url}/open", model: gpt-small}}`;
  const failures = await failuresOfTurn(`stallSeconds: 0.01\n${endpoints}`, 'local');
  const waits = failures.map(({ message }) => /no reply for (\S+) s/.exec(message)?.[1]);
  expect(waits).toEqual(['0.01', '0.02', '0.04', '0.08', '0.08', '0.08']);
});
