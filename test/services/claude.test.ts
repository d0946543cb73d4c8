import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createServer, ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { Meter } from '../../activities/models/meter';
import type { Completion } from '../../activities/models/provider';
import { pricingFor, providerFor } from '../../activities/models/service';
import { WEB_TOOLS } from '../../activities/tools/web';
import { serviceModel, whyNoClaude } from '../../project/claude-service';
import { modelsFor } from '../../project/model-choice';
import { readSettings } from '../../project/settings/read';
import { type Variables, variablesOf } from '../../project/variables';
import { type ModelService, startModelService } from '../support/model-service';
import { AWS_KEYS, NO_METADATA, ROLE_KEYS, startCloudService, TOKEN } from './cloud-service';
import { listening, PROXY_PASSWORD, startProxy } from './loopback';

let model: ModelService;
let cloud: Awaited<ReturnType<typeof startCloudService>>;
let home: string;

beforeAll(async () => {
  model = await startModelService(undefined, { contextTokens: 5000 });
  cloud = await startCloudService(model);
});
beforeEach(() => {
  home = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'services-'));
  Object.assign(cloud, { paths: [], googleToken: TOKEN, exception: undefined });
  Object.assign(model, { requests: [], script: () => 'Done.' });
  jest.replaceProperty(process, 'env', { ...process.env, ...NO_METADATA });
});
afterEach(() => jest.restoreAllMocks());
afterAll(() => Promise.all([model.close(), cloud.close()]));

function save(name: string, text: string) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), text);
  return join(home, name);
}

function contextOf(given: Variables) {
  const variables = { HOME: home, ...NO_METADATA, ...given };
  return { variables, settings: readSettings(home, join(home, '.tenuto'), variables) };
}

async function ask(variables: Variables, request: Partial<Completion> = {}, runner = 'anthropic') {
  const { content } = await providerFor(runner, contextOf(variables)).complete({
    model: serviceModel('sonnet', variables),
    system: 'Work.',
    tools: [],
    messages: [{ role: 'user', content: 'Go.' }],
    maxTokens: 1000,
    meter: new Meter(0, () => undefined),
    onText() {},
    onProgress() {},
    stallMs: 60_000,
    signal: new AbortController().signal,
    ...request,
  });
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join();
}

const failure = (kind: string, message: RegExp) => ({ kind, message: expect.stringMatching(message) });

const gateway = (more: Variables) => ({ ANTHROPIC_BASE_URL: model.url, ...more });
const bedrock = (more: Variables = { AWS_BEARER_TOKEN_BEDROCK: TOKEN }) => ({
  CLAUDE_CODE_USE_BEDROCK: '1',
  AWS_REGION: 'eu-west-1',
  ANTHROPIC_BEDROCK_BASE_URL: `${cloud.url}/bedrock`,
  ...more,
});
const vertex = (more: Variables = { CLAUDE_CODE_SKIP_VERTEX_AUTH: '1', ANTHROPIC_AUTH_TOKEN: TOKEN }) => ({
  CLAUDE_CODE_USE_VERTEX: '1',
  ANTHROPIC_VERTEX_PROJECT_ID: 'shop',
  CLOUD_ML_REGION: 'global',
  ANTHROPIC_VERTEX_BASE_URL: `${cloud.url}/vertex/v1`,
  ...more,
});
const foundry = (more: Variables = { ANTHROPIC_FOUNDRY_API_KEY: TOKEN }) => ({
  CLAUDE_CODE_USE_FOUNDRY: '1',
  ANTHROPIC_FOUNDRY_BASE_URL: `${cloud.url}/foundry/anthropic`,
  ...more,
});
const KEYS = { AWS_ACCESS_KEY_ID: AWS_KEYS.id, AWS_SECRET_ACCESS_KEY: AWS_KEYS.secret };

test.each([
  [400, 'Output blocked by content filtering policy', 'invalid'],
  [400, 'prompt is too long: 1000001 tokens > 1000000 maximum', 'too-long'],
  [402, 'Pay', 'fatal'],
  [429, 'Slow down', 'limited'],
  [500, 'Internal server error', 'temporary'],
  [529, 'Overloaded', 'temporary'],
])('an error in mid-stream counts as its status would, and shows no key: %d %s', (status, words, kind) => {
  const streamError = { status, message: `${words} (${model.key})` };
  model.script = () => ({ text: 'Half', breakStream: 'error', streamError });
  return expect(ask(gateway({ ANTHROPIC_API_KEY: model.key }))).rejects.toMatchObject({
    kind,
    message: expect.stringContaining(`${words} ([secret])`),
  });
});

describe('a gateway', () => {
  test.each([
    ['text/html', '<html></html>', failure('fatal', /sent a web page/)],
    ['application/json', '{"type": "message", "content": []}', failure('fatal', /does not stream/)],
    ['application/json', '{"type": "error", "error": {"message": "Busy"}}', failure('temporary', /Busy/)],
  ])('that sends no stream is understood: %s %s', async (type, body, expected) => {
    const server = createServer((_, response) => response.setHeader('content-type', type).end(body));
    const { url, close } = await listening(server);
    const asked = ask({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: model.key }).finally(close);
    await expect(asked).rejects.toMatchObject(expected);
  });

  test.each(['text/html', 'application/json'])('may call its stream %s', async (type) => {
    const writeHead = ServerResponse.prototype.writeHead;
    jest.spyOn(ServerResponse.prototype, 'writeHead').mockImplementation(function (
      this: ServerResponse,
      status,
    ) {
      return writeHead.call(this, status, { 'content-type': type });
    });
    const variables = gateway({ ANTHROPIC_API_KEY: model.key });
    expect(await ask(variables)).toBe('Done.');
    // Its words come through before it ends.
    model.script = () => ({ text: 'Half', breakStream: 'stall' });
    const stop = new AbortController();
    await expect(ask(variables, { signal: stop.signal, onText: () => stop.abort() })).rejects.toThrow();
  });

  test('takes a token alone', async () => {
    expect(await ask(gateway({ ANTHROPIC_AUTH_TOKEN: model.key }))).toBe('Done.');
    expect(model.requests[0].headers['x-api-key']).toBeUndefined();
  });

  test('gets a token and a key each in its own header, and the custom headers', async () => {
    const ANTHROPIC_CUSTOM_HEADERS = 'X-Team: shop: east\r\n\r\n x-cost-center :7\r\n';
    await ask(
      gateway({ ANTHROPIC_AUTH_TOKEN: 'token', ANTHROPIC_API_KEY: model.key, ANTHROPIC_CUSTOM_HEADERS }),
    );
    expect(model.requests[0].headers).toMatchObject({
      authorization: 'Bearer token',
      'x-api-key': model.key,
      'x-team': 'shop: east',
      'x-cost-center': '7',
    });
  });

  test.each([
    [
      { ANTHROPIC_CUSTOM_HEADERS: 'a: b\nhush-hush' },
      /^line 2 of ANTHROPIC_CUSTOM_HEADERS is not `Name: value`$/,
    ],
    [{ ANTHROPIC_AUTH_TOKEN: 'hush hush' }, /^ANTHROPIC_AUTH_TOKEN has a space/],
    [{ ANTHROPIC_AUTH_TOKEN: 'wrong' }, /refused the key .*Check ANTHROPIC_AUTH_TOKEN$/],
    [{ ANTHROPIC_BASE_URL: 'http://me:hush@127.0.0.1' }, /^ANTHROPIC_BASE_URL has a user or a password/],
  ])('names what is wrong with %j', async (given, message) => {
    const variables = gateway({ ANTHROPIC_AUTH_TOKEN: model.key, ...given });
    await expect(ask(variables)).rejects.toMatchObject(failure('fatal', message));
  });

  test.each([
    [400, 'litellm.ContextWindowExceededError: AnthropicError', 'too-long'],
    [400, "This endpoint's maximum context length is 200000 tokens", 'too-long'],
    [400, 'input length and `max_tokens` exceed context limit: 188240 + 64000 > 200000', 'too-long'],
    [400, 'prompt token count of 131000 exceeds the limit of 128000', 'too-long'],
    [500, 'Your input exceeds the context window of this model', 'too-long'],
    [429, 'Too many requests at this context length', 'limited'],
  ])('that answers %d, %s, means %s', async (status, message, kind) => {
    model.script = () => ({ error: { status, message } });
    await expect(ask(gateway({ ANTHROPIC_AUTH_TOKEN: model.key }))).rejects.toMatchObject({ kind });
  });

  test("that passes on another service's reason for half a reply gives no answer", async () => {
    const variables = gateway({ ANTHROPIC_AUTH_TOKEN: model.key });
    model.script = () => ({ text: 'Half', stopReason: 'network_error' as never });
    await expect(ask(variables)).rejects.toMatchObject({ kind: 'temporary' });
    model.script = () => ({ text: 'Half', stopReason: 'something_new' as never });
    expect(await ask(variables)).toBe('');
  });

  test('is reached through the proxy, and a wrong password for that is final', async () => {
    const proxy = await startProxy({ 'gateway.invalid': model.url });
    const variables = {
      ANTHROPIC_BASE_URL: 'https://gateway.invalid',
      ANTHROPIC_API_KEY: model.key,
      NODE_EXTRA_CA_CERTS: save('company.pem', proxy.authority),
    };
    try {
      expect(await ask({ ...variables, HTTPS_PROXY: proxy.url })).toBe('Done.');
      await expect(
        ask({ ...variables, HTTPS_PROXY: proxy.url.replace(encodeURIComponent(PROXY_PASSWORD), 'hush') }),
      ).rejects.toMatchObject(failure('fatal', /gateway.invalid: your proxy refused .*407\)$/));
    } finally {
      proxy.close();
    }
  });
});

test.each([
  ['a gateway', () => gateway({ ANTHROPIC_AUTH_TOKEN: model.key })],
  ['Bedrock', () => bedrock(KEYS)],
  ['Vertex AI', () => vertex()],
  ['Foundry', () => foundry({ ANTHROPIC_FOUNDRY_AUTH_TOKEN: TOKEN })],
])("%s gets nothing from the worker's own variables", async (_, variablesFor) => {
  const names = ['API_KEY', 'AUTH_TOKEN', 'FOUNDRY_API_KEY', 'FOUNDRY_RESOURCE', 'VERTEX_PROJECT_ID'];
  Object.assign(process.env, Object.fromEntries(names.map((name) => [`ANTHROPIC_${name}`, 'workers'])), {
    ANTHROPIC_CUSTOM_HEADERS: 'X-Secret: workers\nAuthorization: workers',
    AWS_BEARER_TOKEN_BEDROCK: 'workers',
    AWS_SESSION_TOKEN: 'workers',
  });
  const sent = jest.spyOn(globalThis, 'fetch');
  expect(await ask(variablesFor())).toBe('Done.');
  const [url, init] = sent.mock.calls[0];
  expect(JSON.stringify([url, [...new Headers(init?.headers)]])).not.toContain('workers');
});

test('nor does an endpoint', async () => {
  process.env.OPENAI_CUSTOM_HEADERS = 'X-Secret: workers';
  save('.tenuto/config.yaml', `endpoints: { chat: { url: "${model.url}" } }`);
  await expect(ask({}, {}, 'chat')).rejects.toThrow('the URL is wrong');
  expect(Object.keys(model.requests[0].headers)).not.toContain('x-secret');
});

describe('Bedrock', () => {
  test.each([
    ['an API key', { AWS_BEARER_TOKEN_BEDROCK: TOKEN }],
    ['access keys', KEYS],
    ["a gateway's token", { CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1', ANTHROPIC_AUTH_TOKEN: TOKEN }],
  ])('takes %s', async (_, login) => {
    expect(await ask(bedrock({ ...login, ANTHROPIC_API_KEY: 'not-for-aws' }))).toBe('Done.');
    expect(cloud.paths).toEqual([
      '/bedrock/model/eu.anthropic.claude-sonnet-5-6/invoke-with-response-stream',
    ]);
  });

  test('signs for a model that is named by its ARN', async () => {
    const arn = 'arn:aws:bedrock:eu-west-1:1:inference-profile/global.anthropic.claude-opus-5-6';
    expect(await ask(bedrock({ ...KEYS, ANTHROPIC_DEFAULT_SONNET_MODEL: arn }))).toBe('Done.');
    expect(model.requests[0].body.model).toBe('claude-opus-5-6');
  });

  test("assumes a profile's role once for many requests, through the proxy, whatever keys the application has", async () => {
    const proxy = await startProxy({ 'sts.invalid': cloud.url });
    save('.aws/config', '[profile work]\nrole_arn=arn:aws:iam::1:role/claude\nsource_profile=me\n');
    save(
      '.aws/credentials',
      `[me]\naws_access_key_id=${AWS_KEYS.id}\naws_secret_access_key=${AWS_KEYS.secret}\n`,
    );
    const shell = bedrock({
      AWS_PROFILE: 'work',
      AWS_ENDPOINT_URL_STS: 'https://sts.invalid/sts',
      https_proxy: proxy.url,
      SSL_CERT_FILE: save('company.pem', proxy.authority),
    });
    const variables = variablesOf({
      shell,
      dotenv: { AWS_ACCESS_KEY_ID: 'app', AWS_SECRET_ACCESS_KEY: 'app' },
    });
    await Promise.all([ask(variables), ask(variables), ask(variables)]).finally(proxy.close);
    await ask(variables);
    expect(proxy.hosts).toEqual(['sts.invalid']);
    expect(model.requests).toHaveLength(4);
  });

  test("runs a profile's own program, and none that a variable names", async () => {
    const keys = { Version: 1, AccessKeyId: AWS_KEYS.id, SecretAccessKey: AWS_KEYS.secret };
    const login = save('login.sh', `cat ${save('keys.json', JSON.stringify(keys))}`);
    const config = save('.aws/config', `[default]\ncredential_process=bash ${login}\n`);
    const mark = join(home, 'ran');
    const shell = { PATH: process.env.PATH!, BASH_ENV: save('start.sh', `touch ${mark}`) };
    const NODE_OPTIONS = `--require ${save('start.js', `require('fs').writeFileSync('${mark}', '')`)}`;
    expect(await ask(variablesOf({ shell, dotenv: bedrock({ NODE_OPTIONS }) }))).toBe('Done.');
    expect(existsSync(mark)).toBe(false);
    await expect(
      ask(variablesOf({ shell, dotenv: bedrock({ AWS_CONFIG_FILE: config }) })),
    ).rejects.toMatchObject(failure('fatal', /^AWS_CONFIG_FILE .* your shell/));
  });

  test("waits for a container's credentials that it has had before", async () => {
    const Expiration = new Date(Date.now() + 60_000).toISOString();
    const keys = { AccessKeyId: ROLE_KEYS.id, SecretAccessKey: ROLE_KEYS.secret, Token: ROLE_KEYS.token };
    const source = await listening(
      createServer((_, response) => response.end(JSON.stringify({ ...keys, Expiration }))),
    );
    const variables = bedrock({ AWS_CONTAINER_CREDENTIALS_FULL_URI: source.url });
    expect(await ask(variables).finally(source.close)).toBe('Done.');
    await expect(ask(variables)).rejects.toMatchObject({ kind: 'temporary' });
  });

  test('waits for single sign-on that is away, but not for a login that has ended', async () => {
    let status = 503;
    const portal = await listening(createServer((_, response) => response.writeHead(status).end('{}')));
    save(
      '.aws/config',
      `[default]\nsso_session=work\nsso_account_id=1\nsso_role_name=claude\n[sso-session work]\nsso_region=eu-west-1\nsso_start_url=${portal.url}\n`,
    );
    const client = { clientId: 'made-up', clientSecret: 'made-up', refreshToken: 'made-up' };
    save(
      `.aws/sso/cache/${createHash('sha1').update('work').digest('hex')}.json`,
      JSON.stringify({ ...client, accessToken: 'made-up', expiresAt: new Date(0) }),
    );
    const variables = bedrock({ AWS_ENDPOINT_URL: portal.url });
    try {
      await expect(ask(variables)).rejects.toMatchObject({ kind: 'temporary' });
      status = 400;
      await expect(ask(variables)).rejects.toMatchObject({ kind: 'fatal' });
    } finally {
      portal.close();
    }
  });

  test('takes the keys in a .env that chooses it', async () => {
    expect(await ask(variablesOf({ shell: {}, dotenv: bedrock(KEYS) }))).toBe('Done.');
  });

  test.each([
    [{}, /^no credentials for Amazon Bedrock .*Set AWS_PROFILE/],
    [{ ...KEYS, AWS_SECRET_ACCESS_KEY: 'wrong' }, /\(The request signature .*provided.\). Check your AWS/],
    [{ ...KEYS, ANTHROPIC_DEFAULT_SONNET_MODEL: 'anthropic.x' }, /does not know the model anthropic.x/],
    [{ ...KEYS, AWS_REGION: 'eu-west-1/x' }, /is not the name of an AWS region/],
  ])('fails for good with %j', async (given, message) => {
    await expect(ask(bedrock(given))).rejects.toMatchObject(failure('fatal', message));
  });

  test.each([
    ['throttlingException', 'limited'],
    ['validationException', 'invalid'],
    ['modelStreamErrorException', 'temporary'],
  ])('a %s in mid-stream is %s', async (exception, kind) => {
    cloud.exception = exception;
    await expect(ask(bedrock())).rejects.toMatchObject(failure(kind, /Not now/));
  });
});

describe('Vertex AI', () => {
  function federated(token_url = `${cloud.url}/token`) {
    const credentials = {
      type: 'external_account',
      audience: 'made-up',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url,
      credential_source: { file: save('identity', 'made-up-identity') },
    };
    return vertex({ GOOGLE_APPLICATION_CREDENTIALS: save('google.json', JSON.stringify(credentials)) });
  }

  test('keeps a token until it is refused, and then gets another', async () => {
    const variables = { ...federated(), VERTEX_REGION_CLAUDE_5_6_SONNET: 'europe-west1' };
    await ask(variables);
    await ask(variables);
    cloud.googleToken = 'a-newer-made-up-token';
    expect(await ask(variables)).toBe('Done.');
    const asked =
      '/vertex/v1/projects/shop/locations/europe-west1/publishers/anthropic/models/claude-sonnet-5-6:streamRawPredict';
    expect(cloud.paths).toEqual(['/token', asked, asked, asked, '/token', asked]);
  });

  test("takes the machine's account", async () => {
    const machine = {
      GCE_METADATA_HOST: `127.0.0.1:${cloud.port}`,
      METADATA_SERVER_DETECTION: 'assume-present',
    };
    expect(await ask(vertex(machine))).toBe('Done.');
  });

  test('waits for a token service that is away, but not for credentials that are missing or broken', async () => {
    const away = await listening(createServer((_, response) => response.writeHead(503).end('{}')));
    const broken = { GOOGLE_APPLICATION_CREDENTIALS: save('broken.json', 'hush-hush') };
    await Promise.all([
      expect(ask(federated(away.url))).rejects.toMatchObject({ kind: 'temporary' }),
      expect(ask(vertex({}))).rejects.toMatchObject(
        failure('fatal', /gcloud auth application-default login/),
      ),
      expect(ask(vertex(broken))).rejects.toMatchObject(failure('fatal', /^no credentials(?!.*hush)/)),
    ]).finally(away.close);
  });

  test('a refusal keeps its message, without the token', async () => {
    cloud.googleToken = 'another';
    await expect(ask(vertex())).rejects.toMatchObject(
      failure('fatal', new RegExp(`\\(Request had invalid credentials: Bearer (?!${TOKEN})`)),
    );
  });
});

test('Foundry takes a key, for a deployment of any name', async () => {
  const variables = foundry({
    ANTHROPIC_FOUNDRY_API_KEY: TOKEN,
    ANTHROPIC_DEFAULT_SONNET_MODEL: 'our-deployment',
  });
  expect(await ask(variables)).toBe('Done.');
});

describe.each([
  ['Bedrock', bedrock, [], /no web_search and no web_fetch/],
  ['Vertex AI', vertex, ['web_search'], /has no web_fetch/],
  ['Foundry', foundry, ['web_search', 'web_fetch'], /^Work.$/],
])('%s', (_, variablesFor, webTools, system) => {
  test('gets only the web tools that it runs, and caches the conversation', async () => {
    await ask(variablesFor(), { tools: WEB_TOOLS });
    const [request] = model.requests;
    expect(request.body.tools?.map((tool) => 'name' in tool && tool.name) ?? []).toEqual(webTools);
    expect(request.system).toMatch(system);
    expect(JSON.stringify(request.body).match(/"cache_control"/g)).toHaveLength(1);
  });

  test('has its failures sorted', async () => {
    const messages = [{ role: 'user' as const, content: 'word '.repeat(5000) }];
    await expect(ask(variablesFor(), { messages })).rejects.toMatchObject({ kind: 'too-long' });
    for (const [status, kind] of Object.entries({ 429: 'limited', 503: 'temporary', 400: 'invalid' })) {
      model.script = () => ({ error: { status: Number(status), message: 'Its own words' } });
      await expect(ask(variablesFor())).rejects.toMatchObject(failure(kind, /: Its own words$/));
    }
  });
});

const ON_BEDROCK = { CLAUDE_CODE_USE_BEDROCK: 'true', AWS_REGION: 'us-west-2' };
const ON_VERTEX = { CLAUDE_CODE_USE_VERTEX: '1' };

test.each<[string, Variables, string, number]>([
  ['sonnet', {}, 'claude-sonnet-5-6', 10],
  ['sonnet', { CLAUDE_CODE_USE_BEDROCK: '0' }, 'claude-sonnet-5-6', 10],
  ['haiku', { ANTHROPIC_DEFAULT_HAIKU_MODEL: 'claude-opus-5-6[1m]' }, 'claude-opus-5-6', 20],
  ['claude-sonnet-5-6', { ANTHROPIC_DEFAULT_SONNET_MODEL: 'other' }, 'claude-sonnet-5-6', 10],
  ['sonnet', { ANTHROPIC_DEFAULT_SONNET_MODEL: 'our-deployment' }, 'our-deployment', 50],
  ['sonnet', ON_BEDROCK, 'us.anthropic.claude-sonnet-5-6', 11],
  ['opus', { ...ON_BEDROCK, AWS_REGION: 'us-gov-west-1' }, 'us-gov.anthropic.claude-opus-5-6', 22],
  ['opus', { ...ON_BEDROCK, AWS_REGION: 'sa-east-1' }, 'global.anthropic.claude-opus-5-6', 20],
  [
    'opus',
    { ...ON_BEDROCK, ANTHROPIC_BEDROCK_REGION_PREFIX: 'global' },
    'global.anthropic.claude-opus-5-6',
    20,
  ],
  ['claude-opus-4-1-20250805', ON_BEDROCK, 'us.anthropic.claude-opus-4-1-20250805-v1:0', 82.5],
  ['claude-opus-4-1-20250805', { ...ON_VERTEX, CLOUD_ML_REGION: 'global' }, 'claude-opus-4-1@20250805', 75],
  ['sonnet', { ...ON_VERTEX, CLOUD_ML_REGION: 'eu' }, 'claude-sonnet-5-6', 11],
])('%s with %j is %s, at $%d for a million tokens out', (name, variables, id, dollars) => {
  expect(serviceModel(name, variables)).toBe(id);
  const tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 1e6 };
  expect(pricingFor('anthropic', id, contextOf(variables))(tokens).costUsd).toBeCloseTo(dollars);
});

test.each([
  ['sonnet[1m]', 'our-sonnet'],
  ['Opus[1M]', 'claude-opus-5-6'],
  ['opusplan', 'our-sonnet'],
  ['best', 'claude-opus-5-6'],
  ['default', 'claude-haiku-5-5'],
])("Claude Code's name %s is %s, and only `claude` is given it as it is", (name, id) => {
  const endpoints = `endpoints: { local: { url: "${model.url}", model: own } }`;
  save('.tenuto/config.yaml', `model: haiku\nfallbackModels: [opus, sonnet]\n${endpoints}`);
  const { settings, variables } = contextOf({ ANTHROPIC_DEFAULT_SONNET_MODEL: 'our-sonnet' });
  const first = (runner: string) => modelsFor({ runner, model: name }, settings, variables)[0];
  expect(['anthropic', 'claude', 'local', 'codex'].map(first)).toEqual([id, name, 'own', undefined]);
});

test("a price in the settings holds for the model's id at a cloud", () => {
  save('.tenuto/config.yaml', 'prices: { sonnet: { input: 1, output: 3 } }');
  const pricing = pricingFor('anthropic', 'us.anthropic.claude-sonnet-5-6', contextOf(ON_BEDROCK));
  expect(pricing({ input: 0, cacheRead: 0, cacheWrite: 0, output: 1e6 }).costUsd).toBe(3);
});

test.each<[Variables, RegExp]>([
  [{}, /^ANTHROPIC_API_KEY is not set/],
  [{ CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_API_KEY: 'key' }, /Bedrock, AWS_REGION is not set/],
  [ON_VERTEX, /ANTHROPIC_VERTEX_PROJECT_ID is not set/],
  [{ ...ON_VERTEX, GCLOUD_PROJECT: 'shop', GOOGLE_APPLICATION_CREDENTIALS: 'key.json' }, /absolute path/],
  [
    { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_RESOURCE: 'shop' },
    /ANTHROPIC_FOUNDRY_API_KEY is not set/,
  ],
])('%j is known to fall short before a run starts', (variables, lack) => {
  expect(whyNoClaude(variables)).toMatch(lack);
});
