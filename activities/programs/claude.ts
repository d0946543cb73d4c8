import type { Usage } from '../../protocol/usage';
import { claudeSettings } from '../limits/claude';
import { countsIn, latest, type MessageUsage } from '../models/tokens';
import { type Ability, disallowedAbilities } from './abilities';
import { type MessageEvent, readMessage } from './messages';
import { type Invocation, mcpServers, option, type Program } from './program';
import type { Ending, Transcript } from './transcript';

const TOOLS: Record<Ability, string> = {
  read: 'Read',
  glob: 'Glob',
  grep: 'Grep',
  webfetch: 'WebFetch',
  websearch: 'WebSearch',
  edit: 'Edit',
  write: 'Write',
  bash: 'Bash',
};

type ModelUsage = Partial<
  Record<
    'inputTokens' | 'cacheReadInputTokens' | 'cacheCreationInputTokens' | 'outputTokens' | 'costUSD',
    unknown
  >
>;

interface StreamEvent {
  type: string;
  delta?: { stop_reason?: string | null };
  usage?: MessageUsage | null;
  message?: { usage?: MessageUsage | null };
}

interface Result {
  type: 'result';
  /** `success` also when the model service refused. */
  subtype: string;
  is_error: boolean;
  result?: string;
  structured_output?: unknown;
  errors?: string[];
  api_error_status?: number | null;
  /** Of the whole session. */
  modelUsage?: Record<string, ModelUsage | null> | null;
}

type Event = { session_id?: string } & (
  | MessageEvent
  | Result
  | { type: 'stream_event'; event: StreamEvent; parent_tool_use_id?: string | null }
  | { type: 'rate_limit_event'; rate_limit_info: { status: string; resetsAt?: number } }
  | { type: 'system'; subtype: string; error_status?: number; retry_delay_ms?: number }
);

export const claude: Program<Event> = {
  login: [
    'ANTHROPIC_API_KEY',
    'ANTHROPIC_AUTH_TOKEN',
    'ANTHROPIC_BASE_URL',
    'ANTHROPIC_CUSTOM_HEADERS',
    'ANTHROPIC_BEDROCK_BASE_URL',
    'ANTHROPIC_VERTEX_BASE_URL',
    'ANTHROPIC_VERTEX_PROJECT_ID',
    'AWS_BEARER_TOKEN_BEDROCK',
    'CLAUDE_CODE_OAUTH_TOKEN',
  ],
  notesFile: 'CLAUDE.md',
  keepsBudget: true,

  command: (invocation) => ({
    args: [
      ...(invocation.isInteractive ? [] : headless(invocation)),
      ...option(
        '--mcp-config',
        invocation.lookups && JSON.stringify(mcpServers(invocation.lookups, { alwaysLoad: true })),
      ),
      ...permissions(invocation),
      ...option('--disallowedTools', disallowed(invocation)),
      ...option('--settings', settings(invocation)),
      ...option('--max-turns', invocation.limits?.maxTurns?.toString()),
      ...option('--model', invocation.model),
      ...option('--effort', invocation.effort),
      ...option('--resume', invocation.session),
      ...(invocation.fork ? ['--fork-session'] : []),
    ],
    stdin: verbatim(invocation.prompt),
    // With background tasks, a result would not be the end.
    env: { CLAUDE_CODE_MAX_RETRIES: '2', CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1', CLAUDECODE: '' },
  }),

  read(event, transcript) {
    transcript.session ??= event.session_id;
    switch (event.type) {
      case 'assistant':
      case 'user':
        // Claude Code words its own errors as messages. The result repeats them.
        if (event.message.model !== '<synthetic>') readMessage(event, transcript);
        break;
      case 'stream_event':
        countRequest(event.event, transcript);
        if (event.event.type === 'message_delta' && !event.parent_tool_use_id)
          transcript.hasFinished = event.event.delta?.stop_reason === 'end_turn';
        break;
      case 'rate_limit_event': {
        const { status, resetsAt } = event.rate_limit_info;
        transcript.resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
        break;
      }
      case 'system':
        if (event.subtype !== 'api_retry' || event.error_status !== 429) break;
        transcript.limit = { message: `try again in ${Math.ceil((event.retry_delay_ms ?? 0) / 1000)} s` };
        break;
      case 'result':
        transcript.ending = endingOf(event, transcript);
        transcript.spending.total = totalOf(event, transcript);
    }
  },
};

function headless({ remainingUsd, schema }: Invocation): string[] {
  return [
    ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json'],
    ...['--verbose', '--include-partial-messages'],
    ...['--max-budget-usd', String(remainingUsd), '--permission-prompts', 'none'],
    ...option('--json-schema', schema && JSON.stringify(schema)),
  ];
}

/** In a plain prompt, `@.env` would attach that file. */
function verbatim(content: string): string {
  return `${JSON.stringify({ type: 'user', message: { role: 'user', content }, client_composed: true })}\n`;
}

/** Each tool is granted by name, since `bypassPermissions` is refused as root. */
function permissions({ abilities, tools, readOnly, permissions, lookups }: Invocation): string[] {
  const own = lookups && `mcp__${lookups.name}`;
  const grant = (mode: string, list: string): string[] =>
    permissions?.only
      ? ['--permission-mode', 'dontAsk', ...option('--allowedTools', own)]
      : ['--permission-mode', mode, '--allowedTools', [list, own].filter(Boolean).join()];
  if (!abilities || (!tools && !readOnly)) return grant('acceptEdits', 'Bash,WebFetch,WebSearch');
  // Claude Code understands grants such as `Bash(git diff:*)`, and those of its MCP tools.
  const partial = readOnly || !tools ? [] : tools.filter((tool) => /^\w+\(.*\)$/.test(tool));
  const mcp = readOnly || !tools ? [] : tools.filter((tool) => tool.startsWith('mcp__'));
  const whole = abilities.map((ability) => TOOLS[ability]);
  const offered = [...whole, ...partial.map((tool) => tool.slice(0, tool.indexOf('(')))];
  return [
    ...['--tools', offered.join()],
    ...grant('dontAsk', [...whole, ...partial, ...mcp].join()),
    ...(mcp.length === 0 ? ['--strict-mcp-config'] : []),
  ];
}

function settings({ isSandboxed, permissions, tools, save }: Invocation): string | undefined {
  const limits = permissions && claudeSettings(permissions, tools);
  const text = JSON.stringify({ ...limits, ...(isSandboxed && { sandbox: { enabled: false } }) });
  return limits ? save('settings.json', text) : isSandboxed ? text : undefined;
}

/** Whole tools. The other rules are in its settings. */
function disallowed(invocation: Invocation): string | undefined {
  const written = invocation.disallowedTools?.filter((tool) => !tool.includes('('));
  const whole =
    written && [...written, ...disallowedAbilities(invocation).map((ability) => TOOLS[ability])].join();
  return whole || undefined;
}

function countRequest({ type, usage, message }: StreamEvent, transcript: Transcript): void {
  if (type === 'message_start') transcript.opening = { ...countsIn(message?.usage), output: undefined };
  if (type !== 'message_delta') return;
  transcript.spending.request(latest(transcript.opening, countsIn(usage)));
  transcript.opening = undefined;
}

function endingOf(event: Result, { resetsAt }: Transcript): Ending {
  const { subtype, result = '', structured_output: json, errors = [] } = event;
  if (subtype === 'error_max_budget_usd') return { isOverBudget: true };
  if (!event.is_error) return { reply: json === undefined ? result : JSON.stringify(json) };
  const message = result || errors.join('\n') || subtype;
  return { failure: { message, status: event.api_error_status ?? undefined, resetsAt } };
}

function totalOf({ modelUsage }: Result, { spending }: Transcript): Usage | undefined {
  return spending.sum(
    Object.entries(modelUsage ?? {}).map(([model, used]) => ({
      model,
      costUsd: used?.costUSD,
      tokens: {
        input: used?.inputTokens,
        cacheRead: used?.cacheReadInputTokens,
        cacheWrite: used?.cacheCreationInputTokens,
        output: used?.outputTokens,
      },
    })),
  );
}
