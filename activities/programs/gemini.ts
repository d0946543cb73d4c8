import { dirname, join } from 'node:path';
import type { Variables } from '../../project/variables';
import { NO_USAGE, type Usage } from '../../protocol/usage';
import { isCount, isSound, type Reported, splitInput } from '../models/tokens';
import type { Ability } from './abilities';
import { dotenvNames } from './dotenv';
import { withoutMentions } from './mentions';
import { readTable, tableAt } from './needs/settings';
import { type LookupServer, mcpServers, option, type Program } from './program';
import type { LogFormat } from './session-log';
import type { Transcript } from './transcript';

const SYSTEM_SETTINGS =
  process.platform === 'darwin'
    ? '/Library/Application Support/GeminiCli/settings.json'
    : '/etc/gemini-cli/settings.json';

const TOOLS: Record<Ability, string[]> = {
  read: ['read_file', 'list_directory'],
  glob: ['glob'],
  grep: ['grep_search'],
  webfetch: ['web_fetch'],
  websearch: ['google_web_search'],
  edit: ['replace'],
  write: ['write_file'],
  bash: ['run_shell_command'],
};

type Event =
  | { type: 'init'; session_id: string; model: string }
  | { type: 'message'; role: string; content: string }
  | { type: 'tool_use'; tool_id: string; tool_name: string; parameters: Record<string, unknown> }
  | { type: 'tool_result'; tool_id: string; output?: string }
  | { type: 'error'; message: string }
  | {
      type: 'result';
      status: string;
      error?: { message: string };
      stats?: { models?: Record<string, Counts<'total_tokens' | 'input_tokens' | 'cached'>> };
    };

type Counts<Name extends string> = Partial<Record<Name, unknown>> | null;

const CHAT: LogFormat<{
  id: string;
  timestamp: string;
  model?: string;
  tokens?: Counts<'input' | 'cached' | 'total'>;
}> = {
  path: (session) => [
    (name) => name === 'tmp',
    // A folder for each project.
    () => true,
    (name) => name === 'chats',
    (name) => name.endsWith(`-${session.slice(0, 8)}.jsonl`),
  ],
  request: ({ id, timestamp, model, tokens }) =>
    tokens
      ? { id, at: timestamp, model, tokens: tokensOf(tokens.input, tokens.cached, tokens.total) }
      : undefined,
};

export const gemini: Program<Event> = {
  log: CHAT,
  login: [
    'GEMINI_API_KEY',
    'GOOGLE_API_KEY',
    'GOOGLE_APPLICATION_CREDENTIALS',
    'GOOGLE_CLOUD_LOCATION',
    'GOOGLE_CLOUD_PROJECT',
    'GOOGLE_GEMINI_BASE_URL',
    'GOOGLE_GENAI_USE_VERTEXAI',
  ],
  notesFile: 'GEMINI.md',
  limitNotice:
    /^Attempt \d+ failed(?= with status 429|: .*(?:quota|retry (?:in|after)))[:\s]*(.*?)(?:\.? Retrying after \d+ms.*)?$/i,

  command({ prompt, cwd, env, model, session, fork, abilities, lookups, isSandboxed, isInteractive, save }) {
    // It fills in what is unset from the project's .env, and only the person's own settings can stop that.
    const blanks = dotenvNames(cwd, env).map((name) => [name, env[name] ?? ''] as const);
    return {
      args: [
        ...(isInteractive ? [] : ['--output-format', 'stream-json']),
        ...['--approval-mode', abilities ? 'default' : 'yolo'],
        ...option('--admin-policy', abilities && save('policy.toml', policyFor(abilities, lookups))),
        ...option('--model', model),
        ...(fork?.file ? ['--session-file', fork.file] : option('--resume', session)),
      ],
      stdin: withoutMentions(prompt),
      env: {
        ...Object.fromEntries(blanks),
        ...(lookups && {
          GEMINI_CLI_SYSTEM_DEFAULTS_PATH: save('defaults.json', defaultsWith(lookups, env)),
        }),
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        ...(isSandboxed && { GEMINI_SANDBOX: 'false' }),
      },
    };
  },

  read(event, transcript) {
    switch (event.type) {
      case 'init':
        transcript.session = event.session_id;
        transcript.model = event.model;
        break;
      case 'message':
        if (event.role === 'assistant') transcript.saying(event.content);
        break;
      case 'tool_use':
        transcript.toolStarted(event.tool_id, event.tool_name, event.parameters);
        break;
      case 'tool_result':
        transcript.toolEnded(event.tool_id, event.output);
        break;
      case 'error':
        transcript.line(event.message);
        break;
      case 'result':
        transcript.spending.atLeast(totalOf(event.stats?.models ?? {}, transcript));
        transcript.ending =
          event.status === 'success'
            ? { reply: transcript.text }
            : { failure: { message: event.error?.message ?? 'the model gave no usable reply' } };
    }
  },
};

/** It reads one file of defaults, so those of the machine are copied in. */
function defaultsWith(lookups: LookupServer, env: Variables): string {
  const folder = dirname(env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? SYSTEM_SETTINGS);
  const own = readTable(env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH ?? join(folder, 'system-defaults.json'));
  const servers = { ...tableAt(own, 'mcpServers'), ...mcpServers(lookups).mcpServers };
  return JSON.stringify({ ...own, mcpServers: servers });
}

/** Its count of output leaves out thinking. */
function tokensOf(input: unknown, cached: unknown, total: unknown): Reported {
  return {
    ...splitInput(input, cached),
    output: isCount(total) && isCount(input) ? total - input : undefined,
  };
}

/** Of this invocation, with the requests that it made for its own purposes. */
function totalOf(
  models: Record<string, Counts<'total_tokens' | 'input_tokens' | 'cached'>>,
  { spending }: Transcript,
): Usage {
  const parts = Object.entries(models).map(([model, used]) => ({
    model,
    tokens: tokensOf(used?.input_tokens, used?.cached, used?.total_tokens),
  }));
  return spending.sum(parts.filter(({ tokens }) => isSound(tokens))) ?? NO_USAGE;
}

/** An admin policy outranks whatever the person's own settings allow. */
function policyFor(abilities: Ability[], lookups?: LookupServer): string {
  const rule = (tools: string | string[], decision: string, priority: number): string =>
    `[[rule]]\ntoolName = ${JSON.stringify(tools)}\ndecision = "${decision}"\npriority = ${priority}\n`;
  const allowed = abilities.map(
    (ability) => `${rule(TOOLS[ability], 'allow', 999)}allowRedirection = true\n`,
  );
  const served = lookups ? [`${rule('*', 'allow', 999)}mcpName = "${lookups.name}"\n`] : [];
  return [rule('*', 'deny', 998), ...allowed, ...served].join('\n');
}
