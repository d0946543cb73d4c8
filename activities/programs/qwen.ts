import { type MessageUsage, type Reported, splitInput } from '../models/tokens';
import { type Ability, changesFiles, disallowedAbilities, type Limits } from './abilities';
import { dotenvNames } from './dotenv';
import { withoutMentions } from './mentions';
import { type MessageEvent, readMessage } from './messages';
import { type LookupServer, mcpServers, option, type Program } from './program';

const TOOLS: Record<Ability, string[]> = {
  read: ['read_file', 'list_directory'],
  glob: ['glob'],
  grep: ['grep_search'],
  webfetch: ['web_fetch'],
  websearch: ['web_search'],
  edit: ['edit'],
  write: ['write_file'],
  bash: ['run_shell_command'],
};

/** `--core-tools` has no say over these. */
const EXTRAS = [
  ...['agent', 'list_agents', 'send_message', 'task_stop', 'skill', 'workflow', 'exec', 'image_gen'],
  ...['tool_call', 'tool_search', 'get_goal', 'update_goal', 'enter_worktree', 'exit_worktree'],
  ...['artifact', 'record_artifact', 'report_findings'],
];

type Event = { session_id?: string } & (
  | MessageEvent
  /** Its usage is that of the whole session. */
  | { type: 'result'; is_error: boolean; result?: string; error?: { message: string }; usage?: MessageUsage }
);

export const qwen: Program<Event> = {
  login: [
    'OPENAI_API_KEY',
    'OPENAI_BASE_URL',
    'OPENAI_MODEL',
    'DASHSCOPE_API_KEY',
    'BAILIAN_CODING_PLAN_API_KEY',
  ],
  notesFile: 'QWEN.md',

  command({
    prompt,
    cwd,
    env,
    model,
    session,
    fork,
    abilities,
    lookups,
    isSandboxed,
    isInteractive,
    save,
    ...agent
  }) {
    const defaults = {
      // It would load the project's .env.
      advanced: { excludedEnvVars: dotenvNames(cwd, env) },
      // It would go on making requests after its result.
      memory: { enableManagedAutoMemory: false },
      model: { generationConfig: { maxRetries: 0 } },
      ...(lookups && mcpServers(lookups, { trust: true, alwaysLoadTools: true })),
    };
    return {
      args: [
        ...(isInteractive ? [] : ['--output-format', 'stream-json', '--include-partial-messages']),
        ...(abilities ? limits(abilities, agent, lookups) : ['--approval-mode', 'yolo']),
        ...option('--model', model),
        ...option('--resume', session),
        ...(fork ? ['--fork-session'] : []),
      ],
      stdin: withoutMentions(prompt),
      env: {
        QWEN_CODE_SYSTEM_DEFAULTS_PATH: save('defaults.json', JSON.stringify(defaults)),
        ...(isSandboxed && { QWEN_SANDBOX: 'false' }),
      },
    };
  },

  read(event, transcript) {
    transcript.session ??= event.session_id;
    switch (event.type) {
      case 'assistant':
      case 'user':
        readMessage(event, transcript);
        // Only the last message of a reply has its counts.
        if (event.message.usage?.input_tokens || event.message.usage?.output_tokens)
          transcript.spending.request(tokensOf(event.message.usage));
        break;
      case 'result':
        transcript.spending.total = transcript.spending.sum([{ tokens: tokensOf(event.usage) }]);
        // It prints an error as if the model had said it.
        if (event.is_error) transcript.spending.replyWasNone();
        transcript.hasBegun = transcript.spending.usage(true).inputTokens > 0;
        transcript.ending = event.is_error
          ? { failure: { message: event.error?.message ?? 'it gave no reason' } }
          : { reply: event.result ?? '' };
    }
  },
};

function limits(abilities: Ability[], agent: Limits, lookups?: LookupServer): string[] {
  // An empty list would mean every tool.
  const tools = abilities.flatMap((ability) => TOOLS[ability]).join() || 'none';
  // The person's settings can add core tools, but not undo an exclusion. Excluding `edit` forbids every write.
  const withheld = [
    ...(changesFiles(abilities) ? [] : ['edit', 'write_file', 'notebook_edit']),
    ...(abilities.includes('bash') ? [] : ['run_shell_command', 'monitor']),
    ...disallowedAbilities(agent).flatMap((ability) => TOOLS[ability]),
  ];
  return [
    ...['--approval-mode', 'default', '--core-tools', tools, '--allowed-tools', tools],
    ...[
      '--exclude-tools',
      [...withheld, ...EXTRAS].join(),
      '--allowed-mcp-server-names',
      lookups?.name ?? 'none',
    ],
  ];
}

function tokensOf(usage: MessageUsage | undefined): Reported {
  return { ...splitInput(usage?.input_tokens, usage?.cache_read_input_tokens), output: usage?.output_tokens };
}
