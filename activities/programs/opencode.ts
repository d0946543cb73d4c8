import { delimiter, dirname } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { parse } from 'jsonc-parser';
import { sumOf } from '../models/tokens';
import { type Ability, disallowedAbilities, type Limits } from './abilities';
import { type LookupServer, option, type Program } from './program';
import type { Transcript } from './transcript';

const PERMISSIONS: Record<Ability, string> = {
  read: 'read',
  glob: 'glob',
  grep: 'grep',
  webfetch: 'webfetch',
  websearch: 'websearch',
  edit: 'edit',
  write: 'edit',
  bash: 'bash',
};

/** With no title, it would ask a model for one. */
const HEADLESS = ['run', '--format', 'json', '--title', 'Tenuto', '--print-logs', '--log-level', 'ERROR'];

interface Finish {
  reason: string;
  cost?: unknown;
  tokens?: {
    input?: unknown;
    output?: unknown;
    reasoning?: unknown;
    cache?: { read?: unknown; write?: unknown };
  };
}

interface ToolUse {
  callID: string;
  tool: string;
  state: { input: Record<string, unknown>; output?: string; error?: string };
}

type Event = { sessionID?: string } & (
  | { type: 'step_start' }
  | { type: 'text'; part: { text: string } }
  | { type: 'tool_use'; part: ToolUse }
  | { type: 'step_finish'; part: Finish }
  | { type: 'error'; error: { name: string; data?: { message?: string; statusCode?: number } } }
);

export const opencode: Program<Event> = {
  login: [
    'OPENCODE_API_KEY',
    'ANTHROPIC_API_KEY',
    'OPENAI_API_KEY',
    'GOOGLE_GENERATIVE_AI_API_KEY',
    'OPENROUTER_API_KEY',
  ],
  notesFile: 'AGENTS.md',
  hidesRunningTools: true,
  limitNotice:
    /message="stream error".* small=false .*error\.error="(.*(?:rate.?limit|quota|usage limit|too many requests|credit|balance|spend(?:ing)? (?:limit|cap)).*)"/i,

  command: ({ env, model, session, fork, abilities, lookups, isInteractive, ...limits }) => ({
    args: [
      ...(isInteractive ? [] : HEADLESS),
      ...(abilities ? ['--agent', 'tenuto'] : ['--auto']),
      ...option('--model', model),
      ...option('--session', session),
      ...(fork ? ['--fork'] : []),
    ],
    env: {
      // Without ripgrep, it would download one for each run.
      PATH: `${env.PATH}${delimiter}${dirname(rgPath)}`,
      OPENCODE_CONFIG_CONTENT: configWith(env.OPENCODE_CONFIG_CONTENT, {
        agent: abilities && limitedAgent(abilities, limits, lookups),
        mcp: lookups && { [lookups.name]: { type: 'local', command: [lookups.command, ...lookups.args] } },
      }),
    },
  }),

  read(event, transcript) {
    transcript.session ??= event.sessionID;
    switch (event.type) {
      case 'step_start':
        transcript.goesOn();
        break;
      case 'text':
        transcript.said(event.part.text);
        break;
      case 'tool_use': {
        const { callID, tool, state } = event.part;
        transcript.toolStarted(callID, tool, state.input);
        transcript.toolEnded(callID, state.output ?? state.error);
        break;
      }
      case 'step_finish':
        finish(event.part, transcript);
        break;
      case 'error': {
        const { message = event.error.name, statusCode: status } = event.error.data ?? {};
        transcript.ending = { failure: { message, status } };
      }
    }
  },
};

/** An agent's own permissions outrank whatever the person's settings allow. */
function limitedAgent(abilities: Ability[], limits: Limits, lookups?: LookupServer): object {
  const allowed = Object.fromEntries(abilities.map((ability) => [PERMISSIONS[ability], 'allow']));
  // Editing and writing are one permission.
  for (const ability of disallowedAbilities(limits)) delete allowed[PERMISSIONS[ability]];
  if (lookups) allowed[`${lookups.name}_*`] = 'allow';
  return { tenuto: { mode: 'primary', permission: { '*': 'deny', ...allowed } } };
}

/** The person's own value of the variable, with these entries in its tables. */
function configWith(own: string | undefined, tables: Record<string, object | undefined>): string {
  const config = (parse(own || '{}') ?? {}) as Record<string, object | undefined>;
  for (const [name, entries] of Object.entries(tables))
    if (entries) config[name] = { ...config[name], ...entries };
  return JSON.stringify(config);
}

function finish({ reason, cost, tokens }: Finish, transcript: Transcript): void {
  const { input, cache, output, reasoning } = tokens ?? {};
  const reported = {
    input,
    cacheRead: cache?.read,
    cacheWrite: cache?.write,
    output: sumOf(output, reasoning ?? 0),
  };
  transcript.spending.request(reported, { costUsd: cost });
  if (reason === 'tool-calls' || transcript.isBetweenRequests) return;
  transcript.ending ??=
    reason === 'stop'
      ? { reply: transcript.text }
      : { failure: { message: `the reply was cut off: ${reason}` } };
}
