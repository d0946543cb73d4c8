import { ActivityContext } from '../../activities/context';
import { ProgramHome } from '../../activities/programs/home';
import type { Tenant } from '../../activities/programs/state';
import { agentVariables } from '../../activities/sandbox/variables';
import type { AgentProgram } from '../../dsl/programs';
import type { Variables } from '../../project/variables';
import { Home } from '../../storage/home';
import { useWorld } from '../support/world';

const world = useWorld();

async function activityWith(shell: Variables, dotenv: Variables = {}, files: Variables = {}) {
  const { path: project } = world.project(files);
  const home = new Home(world.tenutoHome);
  await home.environments.save('run', { shell: { HOME: project, ...shell }, dotenv });
  const context = { run: 'run', project, cwd: project, environment: 'run', secrets: [], spool: 'run/step' };
  return new ActivityContext({ home, project, name: 'worker' }, context);
}

test("an agent's command gets settings whose names only look secret, and no secret", async () => {
  const settings = {
    MAX_THINKING_TOKENS: '8000',
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: '32000',
    CLAUDE_CODE_API_KEY_HELPER_TTL_MS: '60000',
    CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
    TOKENIZERS_PARALLELISM: 'false',
    TIKTOKEN_CACHE_DIR: '/var/cache',
    PYTHON_KEYRING_BACKEND: 'keyring.backends.null.Keyring',
  };
  const secrets = {
    DB_PASSWORD: '123456',
    API_TOKENS: 'one,two',
    MAX_API_KEY: '12345678901234567890',
    TOKENIZER_API_KEY: 'hush',
    SURVEYMONKEY_TOKEN: 'hush',
    AWS_SECRET_ACCESS_KEY: 'hush',
    ANTHROPIC_CUSTOM_HEADERS: 'x-team: hush',
    MY_HUB: 'ghp_madeUp0123456789abcdefgh',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'http.extraHeader',
  };
  const { HOME, ...given } = agentVariables(await activityWith({ ...settings, ...secrets }), { env: [] });
  expect(given).toEqual(settings);
});

const AWS = { AWS_SECRET_ACCESS_KEY: 'a', AWS_SESSION_TOKEN: 'b' };
const GOOGLE = { GOOGLE_APPLICATION_CREDENTIALS: '/key.json' };
const AZURE = { ANTHROPIC_FOUNDRY_API_KEY: 'c', ANTHROPIC_FOUNDRY_RESOURCE: 'd', AZURE_CLIENT_SECRET: 'e' };
const MODELS = { ANTHROPIC_MODEL: 'f', ANTHROPIC_DEFAULT_HAIKU_MODEL: 'g' };
const OTHERS = { ANTHROPIC_ADMIN_KEY: 'h', AZURE_STORAGE_KEY: 'i', GROQ_API_KEY: 'j', GITHUB_TOKEN: 'k' };
const SHELL = { ...AWS, ...GOOGLE, ...AZURE, ...MODELS, ...OTHERS };

interface Case {
  shell?: Variables;
  dotenv?: Variables;
  files?: Variables;
  model?: string;
}

const use = (cloud: string) => ({ [`CLAUDE_CODE_USE_${cloud}`]: '1' });
const qwenSettings = JSON.stringify({ modelProviders: { openai: [{ envKey: 'GROQ_API_KEY' }] } });

test.each<[AgentProgram, Case, Variables]>([
  ['claude', {}, MODELS],
  ['claude', { shell: use('BEDROCK') }, { ...MODELS, ...use('BEDROCK'), ...AWS }],
  ['claude', { dotenv: use('VERTEX') }, { ...MODELS, ...use('VERTEX'), ...GOOGLE }],
  [
    'claude',
    { files: { '.claude/settings.json': JSON.stringify({ env: use('FOUNDRY') }) } },
    { ...MODELS, ...AZURE },
  ],
  ['opencode', {}, {}],
  ['opencode', { model: 'amazon-bedrock/claude', dotenv: { AWS_ACCESS_KEY_ID: 'the-applications' } }, AWS],
  ['opencode', { model: 'groq/llama' }, { GROQ_API_KEY: 'j' }],
  [
    'codex',
    {
      files: {
        '.codex/config.toml':
          'model_provider="a"\n[model_providers]\na.env_key="GROQ_API_KEY"\nb.env_key="GITHUB_TOKEN"',
      },
    },
    { GROQ_API_KEY: 'j' },
  ],
  ['qwen', { files: { '.qwen/settings.json': qwenSettings } }, { GROQ_API_KEY: 'j' }],
])('%s with %j gets only what its service needs', async (name, { shell, dotenv, files, model }, wanted) => {
  const activity = await activityWith({ ...SHELL, ...shell }, dotenv, files);
  const home = new ProgramHome(
    activity,
    { name, agent: { readOnly: false } } as Tenant,
    activity.home.spool('run/step/job'),
  );
  expect(home.wanted(model)).toEqual(wanted);
});
