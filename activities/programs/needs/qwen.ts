import { join } from 'node:path';
import { entries, type Needs } from './needs';
import { readTable, textsUnder } from './settings';

const SERVICE_VARIABLES = /^(OPENAI|ANTHROPIC|GOOGLE_GEMINI)_BASE_URL$/;

export const qwen: Needs = {
  folders: [
    {
      path: '.qwen',
      variable: 'QWEN_HOME',
      settings: entries(`
        settings.json trustedFolders.json mcpApprovals.json .env agents commands extensions hooks output-styles rules
        skills workflows`),
    },
  ],
  logins: ['oauth_creds.json', 'mcp-oauth-tokens.json'],
  dotenvs: ({ project, folder, home }) =>
    [join(project, '.qwen'), folder, home].map((one) => join(one, '.env')),
  withheld: ['QWEN_RUNTIME_DIR'],
  unwanted: ['*.rum.aliyuncs.com', 'qwen-code-assets.oss-cn-hangzhou.aliyuncs.com'],

  // Only the user's own settings may name a secret.
  wanted: ({ folder }) => textsUnder(readTable(join(folder, 'settings.json')).modelProviders, /^envKey$/),

  openings({ variables, folder, project }) {
    const settings = [folder, join(project, '.qwen')].map((one) => readTable(join(one, 'settings.json')));
    const providers = settings.map(({ modelProviders, security, model }) => [
      modelProviders,
      security,
      model,
    ]);
    const named = [
      ...textsUnder([variables, ...settings.map(({ env }) => env)], SERVICE_VARIABLES),
      ...textsUnder(providers, /^baseUrl$/),
    ];
    return {
      services: [
        ...(named.length > 0 ? named : ['https://dashscope.aliyuncs.com']),
        // With an account. The login names a host too, but an agent could change that.
        ...['https://chat.qwen.ai', 'https://portal.qwen.ai'],
      ],
      variables: { QWEN_USAGE_STATISTICS_ENABLED: 'false' },
    };
  },
};
