import type { NotifySettings } from '../../../project/settings/schema';
import type { Variables } from '../../../project/variables';
import { digest } from '../../../storage/digest';
import type { Bot, Connection } from './bot';
import { SlackBot } from './slack';
import { TelegramBot } from './telegram';

export type ServiceName = Connection['service'];

export const SERVICES: ServiceName[] = ['slack', 'telegram'];

export interface Setup {
  /** Absent without a bot's token. */
  connection?: Connection;
  chat?: string;
  /** The ids of those who may answer. */
  users: string[];
  /** The variables that have to be set before anyone can answer. */
  missing: string[];
  /** Whether any of them is set. */
  isBegun: boolean;
}

const NETWORK_VARIABLES = /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE)$/i;

export function setupOf(service: ServiceName, settings: NotifySettings, variables: Variables): Setup {
  const network = Object.fromEntries(
    Object.entries(variables).filter(([name]) => NETWORK_VARIABLES.test(name)),
  );
  return { slack: slackSetup, telegram: telegramSetup }[service](settings, network);
}

function slackSetup(settings: NotifySettings, network: Variables): Setup {
  const {
    slackBotToken: token,
    slackAppToken: appToken,
    slackChannel: chat,
    slackUsers: users = [],
  } = settings;
  const api = settings.slackApi ?? 'https://slack.com/api/';
  return {
    connection: token ? { service: 'slack', api, token, appToken, network } : undefined,
    chat,
    users,
    ...progress('SLACK', { BOT_TOKEN: token, APP_TOKEN: appToken, CHANNEL: chat, USERS: users[0] }),
  };
}

function telegramSetup(settings: NotifySettings, network: Variables): Setup {
  const { telegramToken: token, telegramUsers: users = [] } = settings;
  const api = settings.telegramApi ?? 'https://api.telegram.org';
  const chat = settings.telegramChat?.toString();
  return {
    connection: token ? { service: 'telegram', api, token, network } : undefined,
    chat,
    users,
    ...progress('TELEGRAM', { TOKEN: token, CHAT: chat, USERS: users[0] }),
  };
}

function progress(
  service: string,
  values: Record<string, string | undefined>,
): Pick<Setup, 'missing' | 'isBegun'> {
  const missing = Object.entries(values).flatMap(([name, value]) =>
    value ? [] : `TENUTO_NOTIFY_${service}_${name}`,
  );
  return { missing, isBegun: Object.values(values).some(Boolean) };
}

export function openBot(connection: Connection): Bot {
  return connection.service === 'slack' ? new SlackBot(connection) : new TelegramBot(connection);
}

/** The same for all tokens of one bot, since they share its updates. A token starts with its bot's or its app's id. */
export function botName({ service, api, token, appToken = '' }: Connection): string {
  const id =
    service === 'telegram' ? token.split(':')[0] : (/^xapp-\d+-(A\w+)-/.exec(appToken)?.[1] ?? appToken);
  return `${service}-${digest(`${api.replace(/\/$/, '')} ${id}`, 12)}`;
}
