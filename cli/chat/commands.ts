import type { Command } from '@commander-js/extra-typings';
import { printableLine } from '../../display/printable';
import { openWorkspace } from '../../features';
import { SERVICE_NAMES } from '../../features/events/chat/bot';
import { identify } from '../../features/events/chat/identify';
import { command, exitWith } from '../command';
import { EXIT } from '../exit';
import { print, printJson, report } from '../terminal/output';

export function addChatCommands(program: Command): void {
  const chat = program.command('chat').description('set up answers from Slack and Telegram');
  command(chat, 'id', 'show the ids of whoever writes to your bot next, and of that chat').action(
    exitWith(async ({ json }) => {
      const senders = await identify(openWorkspace(), report);
      const lines = senders.map(({ service, name = 'The sender', user, chat: place }) =>
        printableLine(
          `${SERVICE_NAMES[service]}: ${name} has the id ${user}, and wrote in the chat ${place}`,
        ),
      );
      if (json) printJson(senders);
      else for (const line of new Set(lines)) print(line);
      return EXIT.ok;
    }),
  );
}
