import type { IncomingMessage, ServerResponse } from 'node:http';
import { ChatStandIn, dataOf, NAMES, type Person, type Shown } from './stand-in';

const TOKEN = '12:s3cret-telegram';
const CHAT = { id: -100, type: 'supergroup' };
const BOT = { id: 12, is_bot: true, first_name: 'Tenuto' };

interface Params {
  chat_id?: string | number;
  message_id?: number;
  text?: string;
  parse_mode?: string;
  reply_markup?: { inline_keyboard: { text: string; callback_data: string }[][] };
  reply_parameters?: object;
  callback_query_id?: string;
  offset?: number;
  timeout?: number;
}

class Refusal extends Error {
  constructor(
    readonly code: number,
    message: string,
    /** A correct bot may get it too. */
    readonly isExcused = false,
  ) {
    super(message);
  }
}

/** The Bot API. It keeps an update until an offset passes it, and allows one poller. */
export class TelegramStandIn extends ChatStandIn {
  readonly title = 'Telegram';
  readonly ids = { ada: '41', bob: '42', eve: '66' };
  readonly usersVariable = 'TENUTO_NOTIFY_TELEGRAM_USERS';
  /** The taps whose buttons still spin. */
  readonly spinning = new Set<string>();
  nextUpdateId = 500;
  protected readonly limited = {
    ok: false,
    error_code: 429,
    description: 'Too Many Requests',
    parameters: { retry_after: 1 },
  };
  private updates: { update_id: number }[] = [];
  private last?: object;
  private count = 0;
  private poller?: (refusal?: Refusal) => void;

  get env() {
    return {
      TENUTO_NOTIFY_TELEGRAM_API: this.url,
      TENUTO_NOTIFY_TELEGRAM_TOKEN: TOKEN,
      TENUTO_NOTIFY_TELEGRAM_CHAT: String(CHAT.id),
      TENUTO_NOTIFY_TELEGRAM_USERS: '41, 42',
    };
  }

  get isListenedTo() {
    return this.poller !== undefined;
  }

  get isAcknowledged() {
    return this.updates.length === 0;
  }

  tap(person: Person, message: Shown, label: string) {
    const id = `query-${++this.count}`;
    this.spinning.add(id);
    const from = this.user(person);
    this.push({
      callback_query: {
        id,
        from,
        chat_instance: '1',
        data: dataOf(message, label),
        message: this.posted(message),
      },
    });
  }

  write(person: Person, text: string, to?: Shown) {
    const from = this.user(person);
    const place = to
      ? { chat: CHAT, reply_to_message: this.posted(to) }
      : { chat: { id: from.id, type: 'private' } };
    this.push({
      message: { message_id: ++this.count, date: Math.floor(Date.now() / 1000), from, text, ...place },
    });
  }

  replyToOtherBot(person: Person, text: string) {
    const quoted = { message_id: ++this.count, date: 1, chat: CHAT, from: { ...BOT, id: 13 } };
    this.push({
      message: {
        message_id: ++this.count,
        date: 2,
        chat: CHAT,
        from: this.user(person),
        text,
        reply_to_message: quoted,
      },
    });
  }

  repeat() {
    this.push(this.last!);
  }

  protected async serve(
    method: string,
    body: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<[number, object]> {
    try {
      if (request.url !== `/bot${TOKEN}/${method}`) throw new Refusal(401, 'Unauthorized', true);
      const params = JSON.parse(body) as Params;
      const result = method === 'getUpdates' ? await this.poll(params, response) : this.call(method, params);
      return [200, { ok: true, result }];
    } catch (error) {
      const { code, message, isExcused } = error as Refusal;
      if (!isExcused) this.broken.push(message);
      return [code, { ok: false, error_code: code, description: message }];
    }
  }

  private async poll({ offset = 0, timeout = 0 }: Params, response: ServerResponse) {
    this.poller?.(new Refusal(409, 'Conflict: terminated by other getUpdates request'));
    const unconfirmed = () => (this.updates = this.updates.filter(({ update_id }) => update_id >= offset));
    if (unconfirmed().length === 0 && timeout > 0) {
      await new Promise<void>((resolve, reject) => {
        const end = (refusal?: Refusal) => {
          clearTimeout(timer);
          if (this.poller === end) this.poller = undefined;
          if (refusal) reject(refusal);
          else resolve();
        };
        // A short wait stands for the long one.
        const timer = setTimeout(end, timeout * 20);
        response.on('close', () => end());
        this.poller = end;
      });
    }
    return unconfirmed().slice(0, 100);
  }

  private call(method: string, params: Params) {
    if (method === 'answerCallbackQuery') {
      if (!this.spinning.delete(params.callback_query_id!))
        throw new Refusal(
          400,
          'Bad Request: query is too old and response timeout expired or query ID is invalid',
          true,
        );
      if (params.text && params.text.length > 200) throw new Refusal(400, 'Bad Request: MESSAGE_TOO_LONG');
      if (params.text) this.responses.push(params.text);
      return true;
    }
    const content = this.contentOf(params);
    if (method === 'sendMessage') {
      const message = { id: String(++this.count), ...content };
      if (params.reply_parameters) this.responses.push(content.text);
      else this.messages.push(message);
      return this.posted(message);
    }
    if (method !== 'editMessageText') throw new Refusal(404, 'Not Found');
    const message = this.messages.find(({ id }) => Number(id) === params.message_id);
    if (!message) throw new Refusal(400, 'Bad Request: message to edit not found', true);
    if (JSON.stringify({ ...message, ...content }) === JSON.stringify(message))
      throw new Refusal(400, 'Bad Request: message is not modified', true);
    return this.posted(Object.assign(message, content));
  }

  private contentOf({ chat_id, text = '', parse_mode, reply_markup }: Params) {
    if (![String(CHAT.id), ...Object.values(this.ids)].includes(String(chat_id)))
      throw new Refusal(400, 'Bad Request: chat not found');
    if (!text.trim() || text.length > 4096 || !text.isWellFormed())
      throw new Refusal(400, 'Bad Request: message is empty or too long');
    if (parse_mode) throw new Refusal(400, "Bad Request: can't parse entities");
    const rows = reply_markup?.inline_keyboard ?? [];
    const buttons = rows.flat().map(({ text: label, callback_data: data }) => ({ label, data }));
    if (buttons.length > 100 || rows.some((row) => row.length > 8))
      throw new Refusal(400, 'Bad Request: reply markup is too long');
    if (buttons.some(({ label, data }) => !label || !data || Buffer.byteLength(data) > 64))
      throw new Refusal(400, 'Bad Request: BUTTON_DATA_INVALID');
    return { text, buttons };
  }

  private push(update: object) {
    this.last = update;
    this.updates.push({ ...update, update_id: this.nextUpdateId++ });
    this.poller?.();
  }

  private user(person: Person) {
    return { id: Number(this.ids[person]), is_bot: false, first_name: NAMES[person] };
  }

  private posted({ id, text }: Shown) {
    return { message_id: Number(id), date: 1, chat: CHAT, from: BOT, text };
  }
}
