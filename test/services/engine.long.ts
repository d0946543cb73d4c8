import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { downloadRelease } from '../../server/install-temporal';
import { startChatService } from '../endpoints/chat-service';
import { until, useWorld } from '../support/world';
import { AWS_KEYS, NO_METADATA, startCloudService } from './cloud-service';
import { listening, PROXY_PASSWORD, startProxy } from './loopback';

const world = useWorld();

const NO_KEY = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
const PING = { tools: [{ name: 'ping', input: { word: 'hello' } }] };

async function closedAfter<T extends { close(): unknown }>(starting: Promise<T>) {
  const server = await starting;
  world.afterTest(() => server.close());
  return server;
}

async function onBedrock() {
  const cloud = await closedAfter(startCloudService(world.model));
  return {
    ...NO_KEY,
    ...NO_METADATA,
    CLAUDE_CODE_USE_BEDROCK: '1',
    ANTHROPIC_BEDROCK_BASE_URL: `${cloud.url}/bedrock`,
    AWS_REGION: 'eu-west-1',
    AWS_ACCESS_KEY_ID: AWS_KEYS.id,
    AWS_SECRET_ACCESS_KEY: AWS_KEYS.secret,
  };
}

test("every request follows the run's proxy, though the worker was started without one", async () => {
  const folder = world.project();
  await folder.run('Bash:"true"');
  const chat = await closedAfter(startChatService());
  const posts: string[] = [];
  const site = await closedAfter(
    listening(
      createServer(async (request, response) =>
        response.end((posts.push(await text(request)), 'Bash:"true"')),
      ),
    ),
  );
  const notes = folder
    .withEnv({ NOTES_TOKEN: 'made-up' })
    .spawn('node', [join(__dirname, '..', 'mcp', 'notes-server.js'), 'stateless']);
  const behind = {
    'claude.invalid': world.model.url,
    'chat.invalid': chat.url,
    'notes.invalid': `http://127.0.0.1:${await until(() => notes.output.stdout.trim())}`,
    'hooks.invalid': site.url,
    'flows.invalid': site.url,
    'releases.invalid': site.url,
  };
  const proxy = await closedAfter(startProxy(behind));
  const mcp = {
    type: 'http',
    url: 'https://notes.invalid/mcp',
    headers: { Authorization: 'Bearer made-up' },
  };
  const network = { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: join(folder.path, 'company.pem') };
  const office = folder
    .write({
      'company.pem': proxy.authority,
      '.mcp.json': JSON.stringify({ mcpServers: { notes: mcp } }),
      '.tenuto/config.yaml': 'endpoints: { chat: { url: "https://chat.invalid/open", model: gpt-small } }',
    })
    .withEnv({
      ...NO_KEY,
      ...network,
      ANTHROPIC_AUTH_TOKEN: world.model.key,
      ANTHROPIC_BASE_URL: 'https://claude.invalid',
      TENUTO_NOTIFY_WEBHOOK: 'https://hooks.invalid',
    });

  const run = await office.run('Explore:"Look" -> chat:"Look" -> @notify:"Hello" -> mcp:notes:double(n=4)');
  expect(run).toMatchObject({ status: 'completed', output: '8' });
  await until(() => posts.length > 0);
  expect(await office.tenuto('pull', 'https://flows.invalid/one.flow')).toMatchObject({ code: 0 });
  await expect(downloadRelease('https://releases.invalid', folder.path, network)).rejects.toThrow('checksum');
  expect([...new Set(proxy.hosts)].sort()).toEqual(Object.keys(behind).sort());

  const refused = office.withEnv({ HTTPS_PROXY: proxy.url.replace('me:', 'you:') });
  for (const step of ['Explore', 'chat']) {
    const { error } = await refused.run(`${step}:"Look"`);
    expect(error?.message).toContain('your proxy refused its user or password');
    expect(decodeURIComponent(`${error?.message}`)).not.toContain(PROXY_PASSWORD);
  }
});

test("an agent works on Bedrock, at its prices, and its commands do not get the cloud's keys", async () => {
  const folder = world.folder().withEnv({ MAX_THINKING_TOKENS: '8000' });
  const usage = { input_tokens: 0, output_tokens: 1000 };
  world.model.script = ({ turn, toolResults }) =>
    turn === 1
      ? { tools: [{ name: 'bash', input: { command: 'env' } }], usage }
      : { text: toolResults[0].content, usage };
  const run = await folder.withEnv(await onBedrock()).run('general-purpose:"Work"');
  expect(run.output).toContain('MAX_THINKING_TOKENS=8000');
  expect(run.output).not.toContain(AWS_KEYS.secret);
  expect(run.usage.costUsd).toBeCloseTo(2 * 0.011, 4);
});

describe('doctor', () => {
  async function withEndpoints(more = '') {
    const chat = await closedAfter(startChatService());
    const config = `endpoints: { chat: { url: "${chat.url}/open", model: gpt-small } }\n${more}`;
    return { chat, folder: world.project({ '.tenuto/config.yaml': config }) };
  }

  test('sends nothing, and with --live one request to each service', async () => {
    const { chat, folder } = await withEndpoints();
    world.model.script = () => ({ ...PING, usage: { input_tokens: 500, output_tokens: 100 } });
    chat.script = () => PING;
    expect((await folder.tenuto('doctor')).code).toBe(0);
    expect([...world.model.requests, ...chat.requests]).toEqual([]);

    const { code, stdout } = await folder.withEnv(await onBedrock()).tenuto('doctor', '--live');
    expect(stdout).toMatch(
      /✓ live Amazon Bedrock +eu.anthropic.claude-sonnet-5-6 called a tool .*600 tokens, \$0.0022/,
    );
    expect(stdout).toMatch(/✓ live chat +gpt-small called a tool .*\$0.00\n/);
    expect([code, world.model.requests.length, chat.requests.length]).toEqual([0, 1, 1]);
  });

  test('--live fails for a model that calls no tool, a service that stalls, a wrong key, and no key', async () => {
    const { chat, folder } = await withEndpoints('stallSeconds: 3');
    chat.script = () => ({ breakStream: 'no headers' });
    const { code, stdout } = await folder.tenuto('doctor', '--live', '--json');
    expect(code).toBe(1);
    expect(JSON.parse(stdout).slice(-2)).toMatchObject([
      {
        name: 'live anthropic',
        status: 'error',
        detail: expect.stringContaining('without calling the tool'),
      },
      {
        name: 'live chat',
        status: 'error',
        detail: expect.stringContaining('no reply'),
        usage: { costUsd: 0 },
      },
    ]);
    for (const [ANTHROPIC_API_KEY, detail] of [
      ['wrong', /✗ live anthropic .*refused the key/],
      [undefined, /✗ live anthropic .*ANTHROPIC_API_KEY is not set/],
    ] as const) {
      const result = await world.folder().withEnv({ ANTHROPIC_API_KEY }).tenuto('doctor', '--live');
      expect(result).toMatchObject({ code: 1, stdout: expect.stringMatching(detail) });
    }
  });
});
