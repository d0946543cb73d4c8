import { userInfo } from 'node:os';
import { join } from 'node:path';
import { cloudOf, isOn } from '../../../project/claude-service';
import type { Variables } from '../../../project/variables';
import { digest } from '../../../storage/digest';
import { isWithin } from '../../sandbox/paths';
import { keychainItem } from '../keychain';
import { bedrock, CLOUD_VARIABLES, vertex } from './clouds';
import { entries, type Needs, type Openings, type Setup } from './needs';
import { readTable, tableAt, textsUnder } from './settings';

const MANAGED = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'];
const AZURE_LOGIN = 'https://login.microsoftonline.com';
/** The rest of what it remembers of a project is about earlier conversations. */
const PROJECT_SETTINGS = /mcp|allowedTools|Accepted|Approved/i;
const CHOICES = [
  /^ANTHROPIC_(MODEL|BETAS|(DEFAULT|BEDROCK|VERTEX)_\w+|(SMALL_FAST_MODEL|CUSTOM_MODEL_OPTION)\w*)$/,
  /^CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY)|SKIP_\w+_AUTH)$/,
];

export const claude: Needs = {
  folders: [
    {
      path: '.claude',
      variable: 'CLAUDE_CONFIG_DIR',
      settings: entries(`
        settings*.json remote-settings.json agents commands hooks output-styles plugins rules scripts skills
        workflows bin local`),
    },
  ],
  logins: ['.credentials.json'],
  withheld: ['CLAUDE_SECURESTORAGE_CONFIG_DIR'],
  unwanted: [
    '*.anthropic.com',
    'claude.ai',
    '*.claude.ai',
    'platform.claude.com',
    '*.datadoghq.com',
    '*.sentry.io',
  ],

  loginStore({ variables: { CLAUDE_CONFIG_DIR, USER } }) {
    if (process.platform !== 'darwin') return undefined;
    const suffix = CLAUDE_CONFIG_DIR ? `-${digest(CLAUDE_CONFIG_DIR.normalize(), 8)}` : '';
    return keychainItem(`Claude Code-credentials${suffix}`, USER || userInfo().username);
  },

  wanted(setup) {
    const cloud = cloudOf(withSettings(setup));
    return cloud ? [...CHOICES, CLOUD_VARIABLES[cloud]] : CHOICES;
  },

  openings: (setup) => ({
    ...serviceOf({ ...setup, variables: withSettings(setup) }),
    files: { '.claude.json': preferences(setup) },
    variables: {
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    },
  }),
};

/** The `env` of its settings wins over its variables. */
function withSettings({ variables, folder, project }: Setup): Variables {
  const files = [
    join(folder, 'settings.json'),
    ...['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name)),
    ...MANAGED.map((place) => join(place, 'managed-settings.json')),
  ];
  const set = files.flatMap((file) => Object.entries(tableAt(readTable(file), 'env')));
  return { ...variables, ...Object.fromEntries(set.map(([name, value]) => [name, String(value)])) };
}

function serviceOf(setup: Setup): Openings {
  const { variables } = setup;
  if (isOn(variables.CLAUDE_CODE_USE_BEDROCK)) return bedrock(setup, variables.ANTHROPIC_BEDROCK_BASE_URL);
  if (isOn(variables.CLAUDE_CODE_USE_VERTEX)) {
    const regions = [variables.CLOUD_ML_REGION || 'us-east5', ...textsUnder(variables, /^VERTEX_REGION_/)];
    return vertex(setup, regions, variables.ANTHROPIC_VERTEX_BASE_URL);
  }
  const { ANTHROPIC_FOUNDRY_RESOURCE: resource, ANTHROPIC_BASE_URL: base } = variables;
  const isFoundry = isOn(variables.CLAUDE_CODE_USE_FOUNDRY);
  return {
    services: [
      ...(isFoundry && resource ? [`https://${resource}.services.ai.azure.com`] : []),
      ...(isFoundry && variables.AZURE_CLIENT_ID ? [variables.AZURE_AUTHORITY_HOST || AZURE_LOGIN] : []),
      ...textsUnder(variables, /^ANTHROPIC_\w+_BASE_URL$/),
      base || 'https://api.anthropic.com',
      'https://platform.claude.com',
    ],
  };
}

/** Its account and MCP servers, without what it knows of the user's other projects. */
function preferences({ variables, home, project }: Setup): string {
  const all = readTable(join(variables.CLAUDE_CONFIG_DIR || home, '.claude.json'));
  const projects = Object.entries(tableAt(all, 'projects'))
    .filter(([path]) => isWithin(project, path) || isWithin(path, project))
    .map(([path, known]) => {
      const kept = Object.entries(tableAt(known)).filter(([key]) => PROJECT_SETTINGS.test(key));
      return [path, Object.fromEntries(kept)] as const;
    });
  // Its own interface would begin with a first-time set-up, which cannot reach its hosts.
  return JSON.stringify({ ...all, hasCompletedOnboarding: true, projects: Object.fromEntries(projects) });
}
