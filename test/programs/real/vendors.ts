import type { Answer, Fault } from '../services/wire';

type Call = NonNullable<Answer['call']>;

/** How to aim a program at a stand-in, and how its model would speak. */
export interface Vendor {
  env(service: { url: string; key: string }): Record<string, string>;
  /** Files in HOME. They turn off telemetry and updates, and allow everything, as a trusting person's would. */
  home(url: string): Record<string, string>;
  read(path: string): Call;
  shell(command: string): Call;
  write(path: string, content: string): Call;
  /** The service's reply when the account's quota is spent until then. */
  quota(until: Date): Fault;
  /** Tools that it offers whatever it is told, and that act on nothing. */
  inertTools?: string[];
}

const json = JSON.stringify;
const seconds = (date: Date) => Math.round(date.getTime() / 1000);
const secondsTo = (date: Date) => seconds(date) - seconds(new Date());
const QUIET = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };

export const VENDORS: Record<string, Vendor> = {
  claude: {
    // A subscription, and no API key.
    env: ({ url, key }) => ({
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_OAUTH_TOKEN: key,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    home: () => ({ '.claude/settings.json': json({ permissions: { allow: ['Bash', 'Edit', 'Write'] } }) }),
    read: (file_path) => ({ name: 'Read', input: { file_path } }),
    shell: (command) => ({ name: 'Bash', input: { command } }),
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
    quota: (until) => ({
      status: 429,
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-reset': String(seconds(until)),
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      },
    }),
    inertTools: ['StructuredOutput', 'DeferredToolPlaceholder'],
  },

  codex: {
    env: ({ key }) => ({ OPENAI_API_KEY: key }),
    home: (url) => ({
      '.codex/config.toml': `
        model = "stand-in"
        model_provider = "stand-in"
        sandbox_mode = "danger-full-access"
        check_for_update_on_startup = false
        analytics.enabled = false
        features = { plugins = false, apps = false }
        [model_providers.stand-in]
        name = "stand-in"
        base_url = "${url}/v1"
        env_key = "OPENAI_API_KEY"`,
      '.codex/rules/default.rules': 'prefix_rule(pattern = ["touch"], decision = "allow")',
    }),
    read: (path) => ({ name: 'exec_command', input: { cmd: `cat ${path}` } }),
    shell: (cmd) => ({ name: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
    write: (path, content) => ({
      name: 'exec_command',
      input: {
        cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\nEOF`,
      },
    }),
    quota: (until) => ({
      status: 429,
      type: 'usage_limit_reached',
      fields: { plan_type: 'plus', resets_at: seconds(until) },
    }),
    inertTools: ['message_user'],
  },

  gemini: {
    env: ({ url, key }) => ({ GEMINI_API_KEY: key, GOOGLE_GEMINI_BASE_URL: url }),
    home: () => ({
      '.gemini/settings.json': json({
        ...QUIET,
        model: { name: 'gemini-2.5-pro' },
        security: { auth: { selectedType: 'gemini-api-key' } },
      }),
      '.gemini/policies/all.toml': '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
    }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    quota: (until) => ({
      status: 429,
      type: 'RESOURCE_EXHAUSTED',
      message: `You have exhausted your capacity on this model. Your quota will reset after ${secondsTo(until)}s.`,
    }),
  },

  qwen: {
    env: ({ url, key }) => ({ OPENAI_API_KEY: key, OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: 'stand-in' }),
    home: () => ({
      '.qwen/settings.json': json({
        ...QUIET,
        tools: { approvalMode: 'yolo' },
        permissions: { allow: ['run_shell_command', 'write_file', 'edit'] },
        model: { generationConfig: { contextWindowSize: 1_000_000 } },
      }),
    }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    quota: (until) => ({
      status: 429,
      message: `Your quota has been exhausted. The quota will reset at ${until.toISOString().slice(0, 19).replace('T', ' ')} UTC.`,
    }),
  },

  opencode: {
    env: ({ key }) => ({
      OPENAI_API_KEY: key,
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_PURE: '1',
      npm_config_offline: 'true',
    }),
    home: (url) => ({
      '.config/opencode/opencode.json': json({
        model: 'local/stand-in',
        permission: { bash: 'allow', edit: 'allow' },
        provider: {
          local: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: '{env:OPENAI_API_KEY}' },
            models: { 'stand-in': {} },
          },
        },
      }),
    }),
    read: (filePath) => ({ name: 'read', input: { filePath } }),
    shell: (command) => ({ name: 'bash', input: { command, description: 'A command' } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
    quota: (until) => ({
      status: 429,
      message: `Rate limit reached. Please try again in ${secondsTo(until)}s.`,
      headers: { 'retry-after': String(secondsTo(until)) },
    }),
  },
};
