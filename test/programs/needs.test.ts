import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { NEEDS } from '../../activities/programs/needs';
import { usualFolder } from '../../activities/programs/state';
import { matchesHost, targetOf } from '../../activities/sandbox/network/hosts';
import type { AgentProgram } from '../../dsl/programs';

// Only the rules are tested here. Nothing connects.

type Texts = Record<string, string>;

function openingsOf(name: AgentProgram, given: Texts = {}, files: Texts = {}, model?: string) {
  const home = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'needs-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const variables = { ...given, HOME: home };
  const folder = usualFolder(NEEDS[name].folders[0], variables);
  const { services, readable = [] } = NEEDS[name].openings({
    variables,
    home,
    folder,
    model,
    project: join(home, 'project'),
  });
  return {
    hosts: services.map((url) => new URL(url).host),
    readable: readable.map((path) => relative(home, path)),
  };
}

const claudeSettings = (env: Texts) => ({ '.claude/settings.json': JSON.stringify({ env }) });

test.each<[AgentProgram, string[], Texts?, Texts?, string?]>([
  ['claude', ['api.anthropic.com', 'platform.claude.com']],
  [
    'claude',
    ['own.example'],
    { ANTHROPIC_BASE_URL: 'https://shell.example' },
    claudeSettings({ ANTHROPIC_BASE_URL: 'https://own.example' }),
  ],
  [
    'claude',
    ['bedrock-runtime.eu-west-1.amazonaws.com'],
    { AWS_REGION: 'eu-west-1' },
    claudeSettings({ CLAUDE_CODE_USE_BEDROCK: '1' }),
  ],
  [
    'claude',
    ['aiplatform.googleapis.com', 'oauth2.googleapis.com'],
    { CLAUDE_CODE_USE_VERTEX: '1', CLOUD_ML_REGION: 'global' },
  ],
  ['codex', ['api.openai.com', 'chatgpt.com', 'auth.openai.com']],
  ['codex', ['localhost:11434'], {}, { '.codex/config.toml': 'model_provider = "ollama"' }],
  ['gemini', ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'oauth2.googleapis.com']],
  [
    'gemini',
    ['europe-west4-aiplatform.googleapis.com'],
    { GOOGLE_GENAI_USE_VERTEXAI: 'true', GOOGLE_CLOUD_LOCATION: 'europe-west4' },
  ],
  [
    'qwen',
    ['own.example'],
    {},
    {
      '.qwen/settings.json':
        '// Mine\n{"modelProviders": {"openai": [{"baseUrl": "https://own.example/v1"}]}}',
    },
  ],
  ['opencode', ['api.anthropic.com'], { ANTHROPIC_API_KEY: 'made-up' }],
  [
    'opencode',
    ['own.example'],
    {},
    { '.cache/opencode/models.json': '{"own": {"api": "https://own.example/v1"}}' },
    'own/large',
  ],
  [
    'opencode',
    ['own.example'],
    { URL: 'https://own.example' },
    { 'project/opencode.jsonc': '{"provider": {"a": {"options": {"baseURL": "{env:URL}"}}}}' },
  ],
])('%s may reach %j', (name, hosts, variables = {}, files = {}, model = undefined) => {
  expect(openingsOf(name, variables, files, model).hosts).toEqual(expect.arrayContaining(hosts));
});

test('a service that is not in use stays closed', () => {
  const config =
    'model_provider = "a"\n[model_providers]\na.base_url = "https://a.example"\nb.base_url = "https://b.example"';
  expect(openingsOf('codex', {}, { '.codex/config.toml': config }).hosts).toEqual([
    'a.example',
    'auth.openai.com',
  ]);
  expect(openingsOf('claude', { ANTHROPIC_BASE_URL: 'https://a.example' }).hosts).not.toContain(
    'api.anthropic.com',
  );
});

test("a cloud's credentials are shown only where they are the login", () => {
  const bedrock = { CLAUDE_CODE_USE_BEDROCK: '1' };
  expect(openingsOf('claude').readable).toEqual([]);
  expect(openingsOf('claude', bedrock).readable).toEqual(['.aws']);
  expect(openingsOf('claude', { ...bedrock, AWS_BEARER_TOKEN_BEDROCK: 'made-up' }).readable).toEqual([]);
});

test.each<[AgentProgram, string]>([
  ['claude', 'http-intake.logs.us5.datadoghq.com'],
  ['codex', 'ab.chatgpt.com'],
  ['gemini', 'play.googleapis.com'],
  ['qwen', 'gb4w8c3ygj-default-sea.rum.aliyuncs.com'],
  ['opencode', 'models.opencode.ai'],
])('%s raises no question for %s', (name, host) => {
  expect(matchesHost(NEEDS[name].unwanted, targetOf(`https://${host}`))).toBe(true);
});
