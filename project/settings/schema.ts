// Every setting. After a change, `npm run docs:settings` renews docs/settings.md.
import ms from 'ms';
import { z } from 'zod';
import { isProgram } from '../../dsl/programs';
import { ANTHROPIC } from '../models';
import { fileSchemaOf, type Setting, type SettingTable, type Values } from './setting';
import {
  allowSchema,
  capSchema,
  durationSchema,
  endpointSchema,
  httpUrlSchema,
  keysSchema,
  listenAddressSchema,
  nameSchema,
  priceSchema,
  roleSchema,
  userIdsSchema,
  webhookUrlSchema,
} from './types';

const EVENTS = ['question', 'message', 'skipped', 'completed', 'failed', 'rejected', 'cancelled'] as const;

/** In a file, these stand under `notify`. */
export const NOTIFY_SETTINGS = {
  webhook: {
    type: webhookUrlSchema,
    variable: 'TENUTO_NOTIFY_WEBHOOK',
    inFile: true,
    description: 'A URL that receives [each notification as JSON](notifications.md#the-webhooks-json)',
  },
  slack: {
    type: webhookUrlSchema,
    variable: 'TENUTO_NOTIFY_SLACK',
    inFile: true,
    description: 'The URL of a Slack incoming webhook',
  },
  slackBotToken: {
    type: z.string().regex(/^xoxb-[\w-]+$/, "must be a bot's token, which starts with xoxb-"),
    variable: 'TENUTO_NOTIFY_SLACK_BOT_TOKEN',
    inFile: true,
    description: 'The bot token of [your Slack app](chat.md#set-up-slack)',
  },
  slackAppToken: {
    type: z.string().regex(/^xapp-[\w-]+$/, 'must be an app-level token, which starts with xapp-'),
    variable: 'TENUTO_NOTIFY_SLACK_APP_TOKEN',
    inFile: true,
    description: "That app's app-level token, for Socket Mode",
  },
  slackChannel: {
    type: z.string().min(1),
    variable: 'TENUTO_NOTIFY_SLACK_CHANNEL',
    inFile: true,
    description: 'The id of the channel that the app writes to',
  },
  slackUsers: {
    type: userIdsSchema(
      /^[UW][A-Z0-9]+$/,
      'must be member ids such as U012AB3CD, not names. `tenuto chat id` shows yours',
    ),
    variable: 'TENUTO_NOTIFY_SLACK_USERS',
    inFile: true,
    description: 'The member ids of those who may [answer in Slack](chat.md), separated by commas',
  },
  slackApi: {
    type: webhookUrlSchema,
    variable: 'TENUTO_NOTIFY_SLACK_API',
    inFile: true,
    description: "The URL of Slack's Web API, if it is not `https://slack.com/api/`",
  },
  discord: {
    type: webhookUrlSchema,
    variable: 'TENUTO_NOTIFY_DISCORD',
    inFile: true,
    description: 'The URL of a Discord webhook',
  },
  telegramToken: {
    type: z.string().regex(/^\d+:[\w-]+$/, "must be a bot's token, such as 123456:ABC-def"),
    variable: 'TENUTO_NOTIFY_TELEGRAM_TOKEN',
    inFile: true,
    description: "A Telegram bot's token",
  },
  telegramChat: {
    type: z.union([z.string().min(1), z.int()]),
    variable: 'TENUTO_NOTIFY_TELEGRAM_CHAT',
    inFile: true,
    description: 'The chat that the bot writes to',
  },
  telegramUsers: {
    type: userIdsSchema(
      /^[1-9]\d*$/,
      'must be user ids such as 123456789, not names. `tenuto chat id` shows yours',
    ),
    variable: 'TENUTO_NOTIFY_TELEGRAM_USERS',
    inFile: true,
    description: 'The user ids of those who may [answer in Telegram](chat.md), separated by commas',
  },
  telegramApi: {
    type: webhookUrlSchema,
    variable: 'TENUTO_NOTIFY_TELEGRAM_API',
    inFile: true,
    description: 'The URL of your own Bot API server, if you run one',
  },
  desktop: {
    type: z.union([z.boolean(), z.stringbool()], 'must be on or off'),
    variable: 'TENUTO_NOTIFY_DESKTOP',
    inFile: true,
    description: '`on` to use the desktop as well as other services, `off` to never use it',
  },
  events: {
    type: z.preprocess(
      (list) => (typeof list === 'string' ? list.split(/\s*,\s*/) : list),
      z.array(z.enum(EVENTS)),
    ),
    variable: 'TENUTO_NOTIFY_EVENTS',
    inFile: true,
    description: 'The events to send, separated by commas. The log still gets every event',
  },
} satisfies SettingTable;

/** Read again for each run. */
export const RUN_SETTINGS = {
  model: {
    type: z.string(),
    default: 'sonnet',
    variable: 'TENUTO_MODEL',
    inFile: true,
    description: 'The model for agents that do not name a model',
  },
  fastModel: {
    type: z.string(),
    default: 'haiku',
    variable: 'TENUTO_FAST_MODEL',
    inFile: true,
    description: 'The model that decides conditions',
  },
  runner: {
    type: z.string(),
    variable: 'TENUTO_RUNNER',
    inFile: true,
    description:
      'What runs the built-in agents: `anthropic`, a [program](programs.md) or an [endpoint](endpoints.md)',
  },
  budget: {
    type: z.coerce.number().positive(),
    default: 20,
    variable: 'TENUTO_BUDGET',
    inFile: true,
    description: 'Dollars for each run whose flow sets no budget',
  },
  dailyBudget: {
    type: capSchema,
    default: 100,
    variable: 'TENUTO_DAILY_BUDGET',
    inFile: true,
    description:
      'Dollars [a day for all runs](cost.md#the-daily-budget), or `off`. A project can only lower it',
  },
  sandbox: {
    type: z.enum(['auto', 'required', 'off']),
    default: 'auto',
    variable: 'TENUTO_SANDBOX',
    inFile: true,
    description: 'Whether agents use the [sandbox](security.md): `auto`, `required` or `off`',
  },
  snapshots: {
    type: z.union([z.boolean(), z.stringbool()], 'must be on or off'),
    variable: 'TENUTO_SNAPSHOTS',
    inFile: true,
    description: '`off` to take no [snapshots](snapshots.md) of the working folder',
  },
  searchModel: {
    type: z.string().min(1),
    variable: 'TENUTO_SEARCH_MODEL',
    inFile: true,
    description: 'A folder with the embedding model for [search](search.md#the-model), or `off`',
  },
  allow: {
    type: allowSchema,
    default: {},
    inFile: true,
    description: 'The hosts, ports, paths and variables that [the sandbox opens](security.md#allowing-more)',
  },
  hostWaitSeconds: {
    type: z.number().nonnegative(),
    default: 120,
    inFile: true,
    description: 'How long a connection to a [new host](security.md#network) waits for your answer',
  },
  endpoints: {
    type: z
      .record(z.string(), endpointSchema)
      .refine(
        (table) => !Object.keys(table).some((name) => name === ANTHROPIC || isProgram(name)),
        'an endpoint cannot have the name of another runner',
      ),
    default: {},
    inFile: true,
    description: '[OpenAI-compatible services](endpoints.md)',
  },
  fallbackModels: {
    type: z.array(z.string()),
    default: [],
    inFile: true,
    description: 'The [models that answer](agents.md#fallback-models) in place of one that is rate-limited',
  },
  prices: {
    type: z.record(z.string(), priceSchema),
    default: {},
    inFile: true,
    description: 'What [models](agents.md#models) cost, in dollars for a million tokens',
  },
  stallSeconds: {
    type: z.number().positive(),
    default: 300,
    inFile: true,
    description:
      'How long a reply may [send nothing](agents.md#stalled-requests) before it is asked for again',
  },
  compactAtTokens: {
    type: z.int().positive(),
    default: 400_000,
    inFile: true,
    description: "The size at which an [agent's](agents.md) conversation is compacted",
  },
  notify: {
    type: fileSchemaOf(NOTIFY_SETTINGS),
    default: {},
    inFile: true,
    description: 'Where [notifications](#notifications) go',
  },
  queues: {
    type: z.record(z.string(), z.int().positive().max(1000)),
    default: {},
    inFile: true,
    description: 'How many runs of each [queue](queues.md) may execute at once',
  },
  roles: {
    type: z.record(z.string(), roleSchema),
    default: {},
    inFile: true,
    description: 'Which agents do the work of a [plan](plans.md#roles)',
  },
  registry: {
    type: z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }),
    default: 'https://raw.githubusercontent.com/mbruhler/claude-orchestration/main/registry/index.json',
    variable: 'TENUTO_REGISTRY',
    inFile: true,
    description: 'Where [`pull`](library.md#flows-from-others) looks up names',
  },
  mcpAnswers: {
    type: z.union([z.boolean(), z.stringbool()], 'expected true or false'),
    default: false,
    variable: 'TENUTO_MCP_ANSWERS',
    inFile: true,
    description: 'Whether a model may [answer questions over MCP](mcp-server.md)',
  },
} satisfies SettingTable;

/** No file sets these: a repository must not choose where runs go, and a broken file must not stop a worker. */
interface DeploymentSetting extends Setting {
  variable: string;
  inFile: false;
  /** It governs what is stored, so a project's worker and its clients must agree on it. */
  forStorage?: true;
}

/** How this machine works with others, and how it keeps what it stores. */
export const DEPLOYMENT_SETTINGS = {
  pool: {
    type: nameSchema,
    variable: 'TENUTO_POOL',
    inFile: false,
    description: 'The [pool](cluster.md#pools) that runs go to. It needs a cluster and a bucket',
  },
  workerId: {
    type: nameSchema,
    variable: 'TENUTO_WORKER_ID',
    inFile: false,
    description: "A worker's id in its pool. By default it is generated once, and kept in `TENUTO_HOME`",
  },
  s3Url: {
    type: httpUrlSchema.refine((url) => !/[@?#]/.test(url), 'must have no password or query'),
    variable: 'TENUTO_S3_URL',
    inFile: false,
    forStorage: true,
    description: 'The bucket: `https://NAME.s3.REGION.amazonaws.com` or `http://HOST/NAME`',
  },
  s3Region: {
    type: z.string(),
    variable: 'TENUTO_S3_REGION',
    inFile: false,
    forStorage: true,
    description: "The bucket's region",
  },
  s3AccessKeyId: {
    type: z.string(),
    variable: 'TENUTO_S3_ACCESS_KEY_ID',
    inFile: false,
    forStorage: true,
    description: 'The id of an access key for the bucket',
  },
  s3SecretAccessKey: {
    type: z.string(),
    variable: 'TENUTO_S3_SECRET_ACCESS_KEY',
    inFile: false,
    forStorage: true,
    description: 'The secret of that access key. Set both or neither',
  },
  keys: {
    type: keysSchema,
    variable: 'TENUTO_ENCRYPTION_KEY',
    inFile: false,
    forStorage: true,
    description: 'The key that turns [encryption](cluster.md#encryption) on',
  },
  codecAddress: {
    type: listenAddressSchema,
    default: '127.0.0.1:8234',
    variable: 'TENUTO_CODEC_ADDRESS',
    inFile: false,
    description: 'Where [`tenuto codec`](cluster.md#the-codec-endpoint) listens',
  },
  codecOrigin: {
    type: httpUrlSchema,
    variable: 'TENUTO_CODEC_ORIGIN',
    inFile: false,
    description: 'The web UI that may call `tenuto codec`. By default it is the local Temporal UI',
  },
  drainMs: {
    type: durationSchema.refine((time) => time <= ms('1d'), 'must be a day at most'),
    default: '2m',
    variable: 'TENUTO_DRAIN_TIME',
    inFile: false,
    description: 'How long a worker may take to [stop](cluster.md#stopping-and-metrics)',
  },
  metricsAddress: {
    type: listenAddressSchema,
    variable: 'TENUTO_METRICS_ADDRESS',
    inFile: false,
    description: 'Where a worker serves Prometheus metrics, such as `127.0.0.1:9464`',
  },
  gcIntervalMs: {
    type: durationSchema,
    default: '7d',
    variable: 'TENUTO_GC_INTERVAL',
    inFile: false,
    forStorage: true,
    description: 'How often workers [clean up](cluster.md#clean-up). `0` means never',
  },
  gcGraceMs: {
    type: durationSchema,
    default: '1d',
    variable: 'TENUTO_GC_GRACE',
    inFile: false,
    forStorage: true,
    description: 'How old data must be before clean-up may remove it',
  },
} satisfies Record<string, DeploymentSetting>;

export type Settings = Values<typeof RUN_SETTINGS>;

export type NotifySettings = Values<typeof NOTIFY_SETTINGS>;
