import { Api, type ApiClientOptions, GrammyError, HttpError } from 'grammy';
import type {
  InlineKeyboardButton,
  InlineKeyboardMarkup,
  Update as TelegramUpdate,
  User,
} from 'grammy/types';
import { unanswered } from '../../../activities/notify/post';
import { DeliveryError } from '../../../activities/notify/service';
import { textOf } from '../../../activities/notify/text';
import { fetchFor } from '../../../project/network';
import { cut } from '../../../protocol/text';
import {
  type Bot,
  type Connection,
  type Content,
  FOOTER_CHARS,
  type Listener,
  type Place,
  type Update,
} from './bot';

const LIMITS = { text: 4096, toast: 200 };
const POLL_SECONDS = 25;
const TIMEOUT_SECONDS = 15;
/** What fits beside each other on a phone. */
const ROW = { buttons: 3, chars: 30 };
/** With no `parse_mode`, Telegram reads no markup. */
const PLAIN = { link_preview_options: { is_disabled: true } };

export class TelegramBot implements Bot {
  constructor(private readonly connection: Connection) {}

  async post(chat: string, content: Content): Promise<Place> {
    const options = { ...PLAIN, reply_markup: content.buttons.length > 0 ? keyboardOf(content) : undefined };
    const sent = await this.api().sendMessage(chat, wordsOf(content), options).catch(explain);
    return { chat: String(sent.chat.id), id: String(sent.message_id) };
  }

  async edit({ chat, id }: Place, content: Content): Promise<void> {
    await this.api()
      .editMessageText(chat, Number(id), wordsOf(content), { ...PLAIN, reply_markup: keyboardOf(content) })
      .catch((error: unknown) => {
        // An earlier attempt got through.
        if (!(error instanceof GrammyError && error.description.includes('message is not modified')))
          explain(error);
      });
  }

  async respond({ kind, target, handle }: Update, text: string): Promise<void> {
    if (kind === 'tap') {
      // Also with nothing to say, since the button spins until then.
      const toast = text ? { text: cut(text, LIMITS.toast), show_alert: true } : {};
      await this.api().answerCallbackQuery(handle, toast).catch(explain);
    } else if (text) {
      const reply_parameters = { message_id: Number(handle), allow_sending_without_reply: true };
      await this.api()
        .sendMessage(target.chat, cut(text, LIMITS.text), { ...PLAIN, reply_parameters })
        .catch(explain);
    }
  }

  nameOf({ name }: Update['user']): Promise<string | undefined> {
    return Promise.resolve(name);
  }

  /** Telegram keeps an update until a call has an `offset` beyond it. */
  async listen(listener: Listener, signal: AbortSignal): Promise<void> {
    const api = this.api(POLL_SECONDS + TIMEOUT_SECONDS, signal);
    const botId = Number(this.connection.token.split(':')[0]);
    let offset: number | undefined;
    // The first call returns at once, and so shows that the bot can be reached.
    for (let timeout = 0; !signal.aborted; timeout = POLL_SECONDS) {
      const updates = await api
        .getUpdates({ offset, timeout, allowed_updates: ['message', 'callback_query'] })
        .catch(explain);
      // Another poller shows only by breaking off a call that waits.
      if (timeout > 0) listener.connected();
      for (const update of updates.map((one) => updateOf(one, botId)))
        if (update) await listener.take(update);
      // An offset is used once. After a quiet week, the ids start anew and may be lower.
      const last = updates.at(-1);
      offset = last && last.update_id + 1;
    }
  }

  private api(timeoutSeconds = TIMEOUT_SECONDS, stop?: AbortSignal): Api {
    const { api, token, network } = this.connection;
    const send = (url: string, init?: RequestInit): Promise<Response> => {
      // The library's signal is not of Node's class.
      const controller = new AbortController();
      const abort = (): void => controller.abort();
      for (const signal of [init?.signal, stop]) signal?.addEventListener('abort', abort);
      return fetchFor(network)(url, { ...init, signal: controller.signal, redirect: 'manual' }).finally(() =>
        stop?.removeEventListener('abort', abort),
      );
    };
    return new Api(token, {
      apiRoot: api.replace(/\/+$/, ''),
      timeoutSeconds,
      fetch: send as unknown as ApiClientOptions['fetch'],
    });
  }
}

function wordsOf({ notice, footer }: Content): string {
  return [textOf(notice, LIMITS.text - FOOTER_CHARS - '\n\n'.length), footer].filter(Boolean).join('\n\n');
}

function keyboardOf({ buttons }: Content): InlineKeyboardMarkup {
  const rows: InlineKeyboardButton[][] = [];
  for (const { label, data } of buttons) {
    const row = rows.at(-1);
    const button = { text: label, callback_data: data };
    const chars = row?.reduce((sum, { text }) => sum + text.length, label.length) ?? 0;
    if (row && row.length < ROW.buttons && chars <= ROW.chars) row.push(button);
    else rows.push([button]);
  }
  return { inline_keyboard: rows };
}

function updateOf({ callback_query: tap, message }: TelegramUpdate, botId: number): Update | undefined {
  if (tap?.message) {
    return {
      id: `tap ${tap.id}`,
      kind: 'tap',
      user: userOf(tap.from),
      target: { chat: String(tap.message.chat.id), id: String(tap.message.message_id) },
      handle: tap.id,
      text: tap.data ?? '',
      sentAt: Date.now(),
      isForBot: true,
    };
  }
  if (!message?.from || message.from.is_bot) return undefined;
  const { chat, message_id: id, reply_to_message: quoted, text = '' } = message;
  // In a group with topics, every message replies to the one that made its topic.
  const target = quoted?.forum_topic_created ? undefined : quoted;
  return {
    id: `message ${chat.id} ${id}`,
    kind: target ? 'reply' : 'text',
    user: userOf(message.from),
    target: { chat: String(chat.id), id: String(target?.message_id ?? id) },
    handle: String(id),
    text,
    // The end of its second, which is all that Telegram says.
    sentAt: (message.date + 1) * 1000,
    isForBot: chat.type === 'private' || target?.from?.id === botId || /^\/id\b/.test(text),
  };
}

function userOf({ id, first_name, last_name }: User): Update['user'] {
  return { id: String(id), name: [first_name, last_name].filter(Boolean).join(' ') };
}

function explain(error: unknown): never {
  if (error instanceof HttpError) throw unanswered(error.error as Error);
  if (!(error instanceof GrammyError)) throw error;
  const { error_code: code, description, parameters } = error;
  throw new DeliveryError(`HTTP ${code}`, {
    passing: code === 408 || code === 429 || code >= 500,
    waitMs: parameters.retry_after && parameters.retry_after * 1000,
    detail: description,
  });
}
