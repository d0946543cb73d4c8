import type { Service } from '../../../activities/notify/service';
import { openContent } from './content';
import { botName, openBot, type ServiceName, setupOf } from './setup';
import { BotStore, type Message } from './store';

export const CHAT_SERVICES = { slack: service('slack'), telegram: service('telegram') };

/** Posts a notice as a message that can be answered, and puts it on record. */
function service(name: ServiceName): Service {
  return (settings, variables, { home, worker, environment }) => {
    const { connection, chat, missing } = setupOf(name, settings, variables);
    if (!connection || !chat) return undefined;
    // While nobody may answer, nothing listens: the bot's updates may be another program's.
    if (missing.length > 0) {
      if (name === 'telegram') return undefined;
      return async (notice) => void (await openBot(connection).post(chat, { notice, buttons: [] }));
    }

    return async ({ id: key, run, title, message, command }, subject) => {
      const bot = openBot(connection);
      const notice = { title, message, command };
      if (!subject) return void (await bot.post(chat, { notice, buttons: [] }));

      const { spool, cwd, question } = subject;
      const store = new BotStore(home.path, botName(connection));
      const users = Object.entries(environment.shell).filter(([variable]) =>
        /^TENUTO_NOTIFY_\w+_USERS$/.test(variable),
      );
      const origin: Message['origin'] = { project: worker.project, cwd, shell: Object.fromEntries(users) };
      await store.whilePosting(async () => {
        if (store.messageWith(key)) return;
        const place = await bot.post(chat, openContent({ key, notice, question }));
        await store.saveConnection(connection);
        await store.saveMessage({ key, place, notice, run, spool, question, worker: worker.name, origin });
      });
    };
  };
}
