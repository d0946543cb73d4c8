import { join } from 'node:path';
import { entries, type Needs } from './needs';
import { readTable, type Table, tableAt, textsUnder } from './settings';

const LOCAL_PROVIDERS = new Map([
  ['ollama', 11434],
  ['lmstudio', 1234],
]);

export const codex: Needs = {
  folders: [
    {
      path: '.codex',
      variable: 'CODEX_HOME',
      settings: entries('*.toml hooks.json .env agents hooks packages plugins prompts rules skills'),
    },
  ],
  logins: ['auth.json', '.credentials.json'],
  withheld: ['CODEX_SQLITE_HOME'],
  unwanted: ['chatgpt.com', '*.chatgpt.com', 'api.openai.com', '*.oaiusercontent.com', '*.sentry.io'],

  wanted({ folder }) {
    const { config, provider } = configIn(folder);
    const own = tableAt(config, 'model_providers', provider);
    return [...textsUnder(own, /^env_key$/), ...textsUnder(own.env_http_headers, /./)];
  },

  openings({ folder, variables }) {
    const { config, provider } = configIn(folder);
    const localPort = LOCAL_PROVIDERS.get(provider);
    const local = `http://localhost:${variables.CODEX_OSS_PORT || localPort}`;
    const [openai = 'https://api.openai.com'] = textsUnder(config, /^openai_base_url$/);
    return {
      services: [
        ...(provider === 'openai' ? [openai, 'https://chatgpt.com'] : []),
        ...textsUnder(config, /^chatgpt_base_url$/),
        ...(localPort ? [variables.CODEX_OSS_BASE_URL || local] : []),
        ...textsUnder(tableAt(config, 'model_providers', provider), /^base_url$/),
        variables.CODEX_REFRESH_TOKEN_URL_OVERRIDE || 'https://auth.openai.com',
      ],
    };
  },
};

function configIn(folder: string): { config: Table; provider: string } {
  const config = { ...readTable('/etc/codex/config.toml'), ...readTable(join(folder, 'config.toml')) };
  return { config, provider: typeof config.model_provider === 'string' ? config.model_provider : 'openai' };
}
