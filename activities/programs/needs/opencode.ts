import { join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { entryAt } from '../../sandbox/paths';
import { readyForOpenCode } from '../../sandbox/placeholders';
import { bedrock, CLOUD_VARIABLES, vertex } from './clouds';
import { entries, type Needs, type Openings, type Setup } from './needs';
import { readTable, type Table, tableAt, textsUnder } from './settings';

const CONFIG_FILES = ['config.json', 'opencode.json', 'opencode.jsonc'];
/** For the providers whose address its catalogue leaves to their SDK, or that it knows before it has a catalogue. */
const SERVICES = new Map([
  ['opencode', ['https://opencode.ai']],
  ['anthropic', ['https://api.anthropic.com']],
  ['openai', ['https://api.openai.com', 'https://chatgpt.com', 'https://auth.openai.com']],
  ['google', ['https://generativelanguage.googleapis.com']],
  ['openrouter', ['https://openrouter.ai']],
  ['github-copilot', ['https://api.githubcopilot.com']],
  ['groq', ['https://api.groq.com']],
  ['mistral', ['https://api.mistral.ai']],
  ['xai', ['https://api.x.ai']],
]);
const KEYS = {
  anthropic: 'ANTHROPIC_API_KEY',
  openai: 'OPENAI_API_KEY',
  google: 'GOOGLE_GENERATIVE_AI_API_KEY',
  openrouter: 'OPENROUTER_API_KEY',
};
/** It gets these only for a model of that provider. */
const OTHER_KEYS = new Map([
  ['azure', ['AZURE_API_KEY', 'AZURE_RESOURCE_NAME']],
  ['groq', ['GROQ_API_KEY']],
  ['mistral', ['MISTRAL_API_KEY']],
  ['xai', ['XAI_API_KEY']],
]);

export const opencode: Needs = {
  folders: [
    { path: '.local/share/opencode', variable: 'XDG_DATA_HOME', namesParent: true },
    {
      path: '.config/opencode',
      variable: 'XDG_CONFIG_HOME',
      namesParent: true,
      settings: /./,
    },
    {
      path: '.local/state/opencode',
      variable: 'XDG_STATE_HOME',
      namesParent: true,
      settings: entries('model.json'),
    },
    { path: '.cache/opencode', variable: 'XDG_CACHE_HOME', namesParent: true },
  ],
  logins: ['auth.json', 'mcp-auth.json'],
  withheld: ['OPENCODE_DB'],
  unwanted: ['models.dev', '*.opencode.ai'],

  wanted(setup) {
    const providers = modelsOf(setup, configsOf(setup)).map((name) => name.replace(/\/.*/, ''));
    return providers.flatMap((provider): (string | RegExp)[] => {
      if (provider === 'amazon-bedrock') return [CLOUD_VARIABLES.bedrock];
      if (provider.startsWith('google-vertex')) return [CLOUD_VARIABLES.vertex];
      return OTHER_KEYS.get(provider) ?? [];
    });
  },

  openings(setup) {
    const { variables, home, folder } = setup;
    readyForOpenCode(join(home, '.opencode'));
    const catalogue = join(variables.XDG_CACHE_HOME || join(home, '.cache'), 'opencode', 'models.json');
    const configs = configsOf(setup);
    const models = modelsOf(setup, configs);
    const providers = new Set([
      ...(models.length > 0 ? models.map((name) => name.replace(/\/.*/, '')) : ['opencode']),
      ...configs.flatMap((config) => Object.keys(tableAt(config, 'provider'))),
      ...Object.keys(readTable(join(folder, 'auth.json'))),
      ...Object.entries(KEYS).flatMap(([provider, key]) => (variables[key] ? provider : [])),
    ]);
    const all = [...providers].map((provider) => serviceOf(provider, configs, catalogue, setup));
    return {
      services: all.flatMap(({ services }) => services),
      readable: all.flatMap(({ readable = [] }) => readable),
      variables: {
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        ...(entryAt(catalogue) && { OPENCODE_MODELS_PATH: variables.OPENCODE_MODELS_PATH ?? catalogue }),
      },
    };
  },
};

function modelsOf({ model }: Setup, configs: Table[]): string[] {
  return [model ?? [], ...textsUnder(configs, /^(small_)?model$/)].flat();
}

function configsOf({ variables, home, project }: Setup): Table[] {
  const folders = [
    join(variables.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'),
    join(home, '.opencode'),
    join(project, '.opencode'),
    variables.OPENCODE_CONFIG_DIR || [],
  ].flat();
  const files = [
    ...folders.flatMap((folder) => CONFIG_FILES.map((name) => join(folder, name))),
    ...['opencode.json', 'opencode.jsonc'].map((name) => join(project, name)),
    variables.OPENCODE_CONFIG || [],
  ].flat();
  return [...files.map(readTable), tableAt(parseJsonc(variables.OPENCODE_CONFIG_CONTENT ?? ''))];
}

function serviceOf(provider: string, configs: Table[], catalogue: string, setup: Setup): Openings {
  const { variables } = setup;
  const own = configs.map((config) => tableAt(config, 'provider', provider));
  const named = textsUnder(own, /^(baseURL|api|endpoint)$/).map((url) =>
    url.replace(/\{env:(\w+)\}/g, (_, name: string) => variables[name] ?? ''),
  );
  const [region] = textsUnder(own, /^(region|location)$/);
  if (provider === 'amazon-bedrock')
    return bedrock(
      { ...setup, variables: { ...variables, ...(region && { AWS_REGION: region }) } },
      named[0],
    );
  if (provider.startsWith('google-vertex'))
    return vertex(setup, ['global', region ?? (variables.VERTEX_LOCATION || 'us-central1')], named[0]);
  if (named.length > 0) return { services: named };
  return { services: SERVICES.get(provider) ?? textsUnder(tableAt(readTable(catalogue), provider), /^api$/) };
}
