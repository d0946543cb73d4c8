import { residentLock } from '../../../activities/resident';
import { TenutoError, UsageError } from '../../../project/errors';
import { readPartialNotifySettings } from '../../../project/settings/notify';
import type { Workspace } from '../../../project/workspace';
import { Home } from '../../../storage/home';
import { Lock } from '../../../storage/lock';
import { admit, idsIn } from './admit';
import { type Connection, SERVICE_NAMES, type Update } from './bot';
import { problemIn } from './pauses';
import { botName, openBot, type ServiceName, SERVICES, setupOf } from './setup';
import { BotStore } from './store';

const WAIT_MS = 5 * 60_000;
/** Long enough for the service to hear that the message was taken. */
const LINGER_MS = 500;

export interface Sender {
  service: ServiceName;
  name?: string;
  user: string;
  chat: string;
}

/** Waits for someone to write to a bot. A bot that a worker listens to is left to it, since it gives the same reply. */
export async function identify(workspace: Workspace, say: (line: string) => void): Promise<Sender[]> {
  const { settings, variables } = workspace;
  const notify = readPartialNotifySettings(settings.notify, variables);
  const connections = SERVICES.flatMap(
    (service) => setupOf(service, notify, variables).connection ?? [],
  ).filter(({ service, appToken }) => service !== 'slack' || appToken);
  if (connections.length === 0) {
    throw new UsageError(
      'no bot is set up. Set TENUTO_NOTIFY_TELEGRAM_TOKEN, or TENUTO_NOTIFY_SLACK_BOT_TOKEN and TENUTO_NOTIFY_SLACK_APP_TOKEN',
    );
  }

  const home = new Home(workspace.homePath);
  const senders: Sender[] = [];
  const done = new AbortController();
  const finishIn = (ms: number): unknown => setTimeout(() => done.abort(), ms).unref();
  finishIn(WAIT_MS);

  async function listenTo(connection: Connection): Promise<void> {
    const { service } = connection;
    const store = new BotStore(home.path, botName(connection));
    const bot = openBot(connection);
    const take = async (update: Update): Promise<void> => {
      // It may be an answer that was given while Tenuto was down.
      if (update.kind !== 'text')
        return store.connection() && admit({ home: home.path, service, store }, update);
      senders.push({
        service,
        name: await bot.nameOf(update.user),
        user: update.user.id,
        chat: update.target.chat,
      });
      if (update.isForBot) await bot.respond(update, idsIn(update)).catch(() => undefined);
      finishIn(LINGER_MS);
    };
    const lock = Lock.try(residentLock(home, store.lockName));
    say(`Send your ${SERVICE_NAMES[service]} bot a direct message. It replies with your id.`);
    if (!lock) return;
    try {
      await bot.listen({ take, threads: () => [], connected: () => undefined }, done.signal);
    } catch (error) {
      if (!done.signal.aborted)
        throw new TenutoError(`cannot listen to ${SERVICE_NAMES[service]}: ${problemIn(error)}`);
    } finally {
      done.abort();
      lock.release();
    }
    if (senders.length === 0) throw new TenutoError('nobody wrote to the bot within five minutes');
  }

  await Promise.all(connections.map(listenTo));
  return senders;
}
