import { join } from 'node:path';
import { isOn } from '../../../project/claude-service';
import { GOOGLE_LOGIN, vertex } from './clouds';
import { entries, type Needs } from './needs';
import { readTable, tableAt } from './settings';

export const gemini: Needs = {
  folders: [
    {
      path: '.gemini',
      variable: 'GEMINI_CLI_HOME',
      namesParent: true,
      settings: entries(`
        settings.json trustedFolders.json trusted_hooks.json *-enablement.json policy_integrity.json .env
        google_accounts.json gemini-credentials.json acknowledgments agents commands extensions hooks policies skills`),
    },
  ],
  logins: ['oauth_creds.json', 'mcp-oauth-tokens.json'],
  dotenvs: ({ project, folder, home }) =>
    [join(project, '.gemini'), folder, home].map((one) => join(one, '.env')),
  unwanted: ['play.googleapis.com'],

  wanted: () => [
    /^GOOGLE_(VERTEX_BASE_URL|CLOUD_ACCESS_TOKEN)$/,
    /^GEMINI_(API_KEY_AUTH_MECHANISM|CLI_CUSTOM_HEADERS)$/,
  ],

  openings(setup) {
    const { variables, folder } = setup;
    const { selectedType } = tableAt(readTable(join(folder, 'settings.json')), 'security', 'auth');
    const isVertex = selectedType ? selectedType === 'vertex-ai' : isOn(variables.GOOGLE_GENAI_USE_VERTEXAI);
    const regions = ['global', variables.GOOGLE_CLOUD_LOCATION || 'us-central1'];
    if (isVertex) return vertex(setup, regions, variables.GOOGLE_VERTEX_BASE_URL);
    return {
      services: [
        variables.GOOGLE_GEMINI_BASE_URL || 'https://generativelanguage.googleapis.com',
        variables.CODE_ASSIST_ENDPOINT || 'https://cloudcode-pa.googleapis.com',
        GOOGLE_LOGIN,
      ],
    };
  },
};
