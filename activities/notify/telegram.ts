import { post } from './post';
import type { Service } from './service';
import { textOf } from './text';

const LIMIT = 4096;

/** With no `parse_mode`, Telegram reads no markup. */
export const telegram: Service = (
  { telegramToken, telegramChat, telegramApi = 'https://api.telegram.org' },
  variables,
) => {
  if (!telegramToken) return undefined;
  return (notice) =>
    post(variables, `${telegramApi.replace(/\/$/, '')}/bot${telegramToken}/sendMessage`, {
      chat_id: telegramChat,
      text: textOf(notice, LIMIT),
      link_preview_options: { is_disabled: true },
    });
};
