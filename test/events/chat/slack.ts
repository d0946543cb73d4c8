import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { ChatStandIn, dataOf, NAMES, type Person, type Shown } from './stand-in';

const TOKENS = { bot: 'xoxb-1-s3cret-slack', app: 'xapp-1-A01-1-s3cret-slack' };
const CHANNEL = 'C01';
const ACK_MS = 3000;

interface Text {
  type: string;
  text: string;
}

type Block =
  | { type: 'section'; text: Text }
  | { type: 'actions'; elements: { text: Text; action_id: string; value: string }[] };

class Refusal extends Error {}

/** The Web API and Socket Mode. An event that is not acknowledged is sent again. A tap is sent once, or not at all. */
export class SlackStandIn extends ChatStandIn {
  readonly title = 'Slack';
  readonly ids = { ada: 'U41', bob: 'U42', eve: 'U66' };
  readonly usersVariable = 'TENUTO_NOTIFY_SLACK_USERS';
  readonly sockets: WebSocket[] = [];
  connections = 0;
  protected readonly limited = { ok: false, error: 'ratelimited' };
  private readonly tickets = new Set<string>();
  private readonly unacknowledged = new Set<string>();
  private readonly replies: { ts: string; thread_ts?: string }[] = [];
  private last?: [string, object];
  private lastMicros = 0;

  constructor() {
    super();
    const upgrades = new WebSocketServer({ noServer: true });
    this.server.on('upgrade', (request, stream, head) => {
      if (this.isOffline || !this.tickets.delete(request.url!)) return stream.destroy();
      upgrades.handleUpgrade(request, stream, head, (socket) => this.greet(socket));
    });
  }

  get env() {
    return {
      TENUTO_NOTIFY_SLACK_API: `${this.url}/api/`,
      TENUTO_NOTIFY_SLACK_BOT_TOKEN: TOKENS.bot,
      TENUTO_NOTIFY_SLACK_APP_TOKEN: TOKENS.app,
      TENUTO_NOTIFY_SLACK_CHANNEL: CHANNEL,
      TENUTO_NOTIFY_SLACK_USERS: 'U41,U42',
    };
  }

  get isListenedTo() {
    return this.sockets.length > 0;
  }

  get isAcknowledged() {
    return this.unacknowledged.size === 0;
  }

  override setOffline(isOffline: boolean) {
    super.setOffline(isOffline);
    if (isOffline) for (const socket of this.sockets.splice(0)) socket.terminate();
  }

  /** Slack does this every few hours. */
  refresh() {
    this.sockets.at(-1)!.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
  }

  tap(person: Person, message: Shown, label: string) {
    const value = dataOf(message, label);
    this.deliver('interactive', {
      type: 'block_actions',
      user: { id: this.ids[person], username: person },
      container: { type: 'message', channel_id: CHANNEL, message_ts: message.id },
      actions: [{ type: 'button', action_id: value, value, action_ts: this.timestamp() }],
    });
  }

  write(person: Person, words: string, to?: Shown) {
    const escaped = words.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;');
    const text = escaped.replace(/https?:\/\/\S+|\b\w+\.py\b/g, (link) =>
      link.includes('//') ? `<${link}>` : `<http://${link}|${link}>`,
    );
    const message = {
      type: 'message',
      user: this.ids[person],
      text,
      ts: this.timestamp(),
      thread_ts: to?.id,
    };
    this.replies.push(message);
    this.event({
      ...message,
      ...(to ? { channel: CHANNEL, channel_type: 'channel' } : { channel: 'D01', channel_type: 'im' }),
    });
  }

  repeat() {
    this.deliver(...this.last!);
  }

  protected async serve(
    method: string,
    body: string,
    { headers }: IncomingMessage,
  ): Promise<[number, object]> {
    const token = method === 'apps.connections.open' ? TOKENS.app : TOKENS.bot;
    if (headers.authorization !== `Bearer ${token}`) return [200, { ok: false, error: 'invalid_auth' }];
    try {
      return [200, { ok: true, ...this.call(method, Object.fromEntries(new URLSearchParams(body))) }];
    } catch (error) {
      this.broken.push(`${method}: ${error}`);
      return [200, { ok: false, error: (error as Refusal).message }];
    }
  }

  private call(method: string, params: Record<string, string>): object {
    const { channel, ts, thread_ts } = params;
    if (method === 'apps.connections.open') {
      const path = `/link/?ticket=${randomUUID()}`;
      this.tickets.add(path);
      return { url: this.url.replace('http', 'ws') + path };
    }
    if (method === 'users.info') {
      const [person] = Object.entries(this.ids).find(([, id]) => id === params.user)!;
      return { user: { id: params.user, name: person, real_name: NAMES[person as Person] } };
    }
    if (channel !== CHANNEL && channel !== 'D01') throw new Refusal('channel_not_found');
    if (method === 'conversations.replies') {
      // A page of two stands for a long one.
      const all = [
        { type: 'message', bot_id: 'B01', ts, thread_ts: ts },
        ...this.replies.filter((one) => one.thread_ts === ts),
      ];
      const end = Number(params.cursor ?? 0) + 2;
      return {
        messages: all.slice(end - 2, end),
        response_metadata: { next_cursor: end < all.length ? String(end) : '' },
      };
    }

    const content = contentOf(params);
    if (method === 'chat.update') {
      const message = this.messages.find(({ id }) => id === ts);
      if (!message) return { ok: false, error: 'message_not_found' };
      // Blocks that an edit does not name stay as they are.
      Object.assign(message, params.blocks ? content : {});
      this.event({ type: 'message', subtype: 'message_changed', channel, ts: this.timestamp() });
      return { channel, ts };
    }
    if (method !== 'chat.postMessage' && method !== 'chat.postEphemeral') throw new Refusal('unknown_method');
    const id = this.timestamp();
    if (thread_ts || method === 'chat.postEphemeral') this.responses.push(content.text);
    else this.messages.push({ id, ...content });
    // An app hears its own messages too.
    if (method === 'chat.postMessage')
      this.event({
        type: 'message',
        bot_id: 'B01',
        user: 'U01',
        text: params.text,
        channel,
        ts: id,
        thread_ts,
      });
    return { channel, ts: id };
  }

  private greet(socket: WebSocket) {
    this.connections++;
    // The older connection closes once there is a new one.
    for (const older of this.sockets.splice(0)) older.close();
    this.sockets.push(socket);
    socket.on('message', (data) => this.unacknowledged.delete(JSON.parse(String(data)).envelope_id));
    socket.on(
      'close',
      () => this.sockets.includes(socket) && this.sockets.splice(this.sockets.indexOf(socket), 1),
    );
    socket.send(JSON.stringify({ type: 'hello', num_connections: 1 }));
  }

  private event(event: object) {
    this.deliver(
      'events_api',
      { type: 'event_callback', event_id: randomUUID(), event },
      0,
      'user' in event && !('bot_id' in event),
    );
  }

  private deliver(type: string, payload: object, retry_attempt = 0, isPersons = true) {
    if (isPersons) this.last = [type, payload];
    const socket = this.sockets.at(-1);
    if (!socket) return;
    const envelope_id = randomUUID();
    this.unacknowledged.add(envelope_id);
    socket.send(
      JSON.stringify({ type, envelope_id, payload, retry_attempt, accepts_response_payload: false }),
    );
    setTimeout(() => {
      if (this.unacknowledged.delete(envelope_id) && type === 'events_api' && retry_attempt < 3)
        this.deliver(type, payload, retry_attempt + 1, false);
    }, ACK_MS).unref();
  }

  private timestamp() {
    this.lastMicros = Math.max(Date.now() * 1000, this.lastMicros + 1);
    return String(this.lastMicros).replace(/(\d{6})$/, '.$1');
  }
}

function contentOf({ text = '', blocks: json = '[]' }: Record<string, string>) {
  const blocks = JSON.parse(json) as Block[];
  const fallback = read({ type: 'plain_text', text }, 4000);
  if (blocks.length > 50) throw new Refusal('invalid_blocks');
  const buttons = blocks.flatMap((block) => {
    if (block.type !== 'actions') return [];
    const { elements } = block;
    const isValid = elements.every(({ action_id, value }) => action_id.length <= 255 && value.length <= 2000);
    const ids = new Set(elements.map(({ action_id }) => action_id));
    if (!isValid || ids.size === 0 || ids.size > 25 || ids.size < elements.length)
      throw new Refusal('invalid_blocks');
    return elements.map((button) => ({ label: read(button.text, 75), data: button.value }));
  });
  const sections = blocks.flatMap((block) => (block.type === 'section' ? read(block.text, 3000) : []));
  return { text: sections.join('\n\n') || fallback, buttons };
}

function read({ type, text }: Text, limit: number) {
  if (!text || text.length > limit || !text.isWellFormed()) throw new Refusal('invalid_blocks');
  if (type !== 'plain_text' || /[<>]/.test(text)) throw new Refusal('markup');
  return text.replace(/&(lt|gt|amp);/g, (_, name: 'lt') => ({ lt: '<', gt: '>', amp: '&' })[name]);
}
