import { join } from 'node:path';
import type { Variables } from '../../project/variables';
import { allowsServer } from '../mcp/names';
import { codexTrust } from '../limits/codex';
import { type Reported, splitInput } from '../models/tokens';
import { type Ability, disallowedAbilities, mayWriteByShell } from './abilities';
import { NEEDS } from './needs';
import { readTable, tableAt } from './needs/settings';
import { type Invocation, type LookupServer, option, type Program } from './program';
import type { LogFormat } from './session-log';
import { usualFolder } from './state';
import type { Transcript } from './transcript';

/** Codex refuses a longer prompt. */
const PROMPT_LENGTH = 1024 * 1024;
/** Tools beyond files and the web, which an agent with limits does without. */
const EXTRAS = ['multi_agent', 'goals', 'apps', 'plugins', 'image_generation', 'browser_use', 'computer_use'];
/** Codex reads and searches with its shell. */
const FILE_TOOLS = ['shell_tool', 'unified_exec', 'view_image'];

interface Item {
  id: string;
  type: string;
  text?: string;
  command?: string;
  aggregated_output?: string;
  changes?: { path: string }[];
  query?: string;
  tool?: string;
}

type Event =
  | { type: 'thread.started'; thread_id: string }
  | { type: 'item.started' | 'item.completed'; item: Item }
  | { type: 'error'; message: string }
  | { type: 'turn.failed'; error: { message: string } }
  /** Its usage is that of the whole session. */
  | { type: 'turn.completed'; usage?: TokenUsage };

type TokenUsage = Partial<Record<'input_tokens' | 'cached_input_tokens' | 'output_tokens', unknown>> | null;

const ROLLOUT: LogFormat<{
  type: string;
  timestamp: string;
  payload: { response_id: string; usage?: TokenUsage };
}> = {
  path: (session) => [
    (name) => name === 'sessions',
    // The year, the month and the day.
    ...Array.from({ length: 3 }, () => (name: string) => /^\d+$/.test(name)),
    (name) => name.endsWith(`-${session}.jsonl`),
  ],
  request: ({ type, timestamp, payload }) =>
    type === 'token_usage_record'
      ? { id: `${timestamp} ${payload.response_id}`, at: timestamp, tokens: tokensOf(payload.usage) }
      : undefined,
};

const TOOL_NAMES: Record<string, string> = {
  command_execution: 'shell',
  file_change: 'edit',
  web_search: 'search',
  mcp_tool_call: 'mcp',
  collab_tool_call: 'agent',
};

export const codex: Program<Event> = {
  log: ROLLOUT,
  login: ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'OPENAI_API_KEY', 'AZURE_OPENAI_API_KEY'],
  notesFile: 'AGENTS.md',
  readsByShell: true,

  command(invocation) {
    const { prompt, model, effort, schema, session, abilities, isSandboxed, save } = invocation;
    const own = mayWriteByShell(invocation) ? 'workspace-write' : 'read-only';
    const sandbox = isSandboxed ? 'danger-full-access' : own;
    const config = [
      'approval_policy="never"',
      ...(invocation.lookups ? [serverSetting(invocation.lookups)] : []),
      ...(isSandboxed ? quiet(invocation) : []),
      ...(effort ? [`model_reasoning_effort="${effort === 'max' ? 'xhigh' : effort}"`] : []),
      ...(abilities ? limits(abilities, invocation) : []),
      ...codexTrust(invocation.permissions, abilities !== undefined && !isSandboxed),
    ];
    const options = [...config.flatMap((setting) => ['--config', setting]), ...option('--model', model)];
    if (invocation.isInteractive)
      return { args: [...option('resume', session), '--sandbox', sandbox, ...options] };
    return {
      args: [
        ...['exec', '--json', '--skip-git-repo-check', '--sandbox', sandbox],
        // A command that the person's rules allow would run outside its own sandbox.
        ...(abilities && !isSandboxed ? ['--ignore-rules'] : []),
        ...options,
        ...option('--output-schema', schema && save('schema.json', JSON.stringify(schema))),
        ...option(invocation.fork ? 'fork' : 'resume', session),
        '-',
      ],
      stdin: prompt.length > PROMPT_LENGTH && abilities?.length !== 0 ? byFile(prompt, save) : prompt,
    };
  },

  read(event, transcript) {
    switch (event.type) {
      case 'thread.started':
        transcript.session = event.thread_id;
        break;
      case 'item.started':
      case 'item.completed':
        readItem(event.item, event.type === 'item.completed', transcript);
        break;
      case 'error':
        if (/^Reconnecting.*(status: 429|rate limit)/i.test(event.message))
          transcript.limit = { message: event.message };
        break;
      case 'turn.failed':
        transcript.ending = { failure: event.error };
        break;
      case 'turn.completed': {
        transcript.spending.total = transcript.spending.sum([{ tokens: tokensOf(event.usage) }]);
        transcript.ending = { reply: transcript.text };
      }
    }
  },
};

function tokensOf(usage: TokenUsage | undefined): Reported {
  return { ...splitInput(usage?.input_tokens, usage?.cached_input_tokens), output: usage?.output_tokens };
}

function serverSetting({ name, command, args }: LookupServer): string {
  return `mcp_servers.${name}={command=${JSON.stringify(command)},args=${JSON.stringify(args)}}`;
}

/** With plugins on, it fetches their catalogue from GitHub at each start. */
function quiet({ env }: Invocation): string[] {
  const plugins = namesInConfig('plugins', env).length > 0 ? [] : ['features.plugins=false'];
  return ['check_for_update_on_startup=false', 'analytics.enabled=false', ...plugins];
}

function limits(abilities: Ability[], invocation: Invocation): string[] {
  const isShellForbidden = disallowedAbilities(invocation).some(
    (ability) => ability === 'bash' || ability === 'read',
  );
  const usesFiles = !isShellForbidden && abilities.some((ability) => !ability.startsWith('web'));
  return [
    ...[...EXTRAS, ...(usesFiles ? [] : FILE_TOOLS)].map((feature) => `features.${feature}=false`),
    'agents.enabled=false',
    ...disallowedServers(invocation).map((name) => `mcp_servers.${name}.enabled=false`),
    ...(abilities.includes('websearch') ? [] : ['web_search="disabled"']),
  ];
}

/** The user's MCP servers that have a disallowed tool. */
function disallowedServers({ disallowedTools = [], env }: Invocation): string[] {
  return namesInConfig('mcp_servers', env).filter((name) => allowsServer(disallowedTools, name));
}

function namesInConfig(table: string, env: Variables): string[] {
  return Object.keys(
    tableAt(readTable(join(usualFolder(NEEDS.codex.folders[0], env), 'config.toml')), table),
  );
}

function byFile(prompt: string, save: Invocation['save']): string {
  return `Your task is too long for one message. Read it from ${save('prompt.md', prompt)}, and do what it says.`;
}

function readItem(item: Item, isComplete: boolean, transcript: Transcript): void {
  if (item.type === 'agent_message' && isComplete) transcript.said(item.text ?? '');
  const name = TOOL_NAMES[item.type];
  if (!name) return;
  const path = item.changes?.map((change) => change.path).join(' ');
  if (!transcript.runningTools.has(item.id))
    transcript.toolStarted(item.id, name, { ...item, path, description: item.tool });
  if (isComplete) transcript.toolEnded(item.id, item.aggregated_output);
}
