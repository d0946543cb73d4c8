import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { until } from '../../support/world';

/** A message of the bot's, as a reader sees it. */
export interface Shown {
  id: string;
  text: string;
  buttons: { label: string; data: string }[];
}

export type Person = 'ada' | 'bob' | 'eve';

export const NAMES = { ada: 'Ada', bob: 'Bob', eve: 'Eve' };

/** What the stand-ins for Slack and Telegram share: a server for the bot, and the hands of the people in the chat. */
export abstract class ChatStandIn {
  abstract readonly title: string;
  abstract readonly ids: Record<Person, string>;
  /** Ada and Bob may answer. */
  abstract readonly env: Record<string, string>;
  abstract readonly usersVariable: string;
  readonly messages: Shown[] = [];
  /** What the bot said to a tap or a reply. */
  readonly responses: string[] = [];
  /** The rules that a request broke. */
  readonly broken: string[] = [];
  readonly calls: string[] = [];
  /** The methods whose next call gets a 429, and those whose next call works but gets no response. */
  readonly limitNext = new Set<string>();
  readonly loseNext = new Set<string>();
  /** While it is set, each edit gets a 503 and is counted here. */
  failedEdits?: number;
  url = '';
  protected isOffline = false;
  private readonly limitedUntil = new Map<string, number>();
  protected readonly server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (this.isOffline || body === undefined) return response.destroy();
    const method = request.url!.split('/').at(-1)!;
    this.calls.push(method);
    if (Date.now() < (this.limitedUntil.get(method) ?? 0)) this.broken.push(`${method} before Retry-After`);
    if (this.limitNext.delete(method)) {
      this.limitedUntil.set(method, Date.now() + 950);
      return response.writeHead(429, { 'retry-after': '1' }).end(JSON.stringify(this.limited));
    }
    if (this.failedEdits !== undefined && ['chat.update', 'editMessageText'].includes(method)) {
      this.failedEdits++;
      return response.writeHead(503).end();
    }
    const [status, reply] = await this.serve(method, body, request, response);
    if (this.loseNext.delete(method)) return response.destroy();
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });

  protected abstract readonly limited: object;
  protected abstract serve(
    method: string,
    body: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<[number, object]>;

  /** `message` may be an old copy, as on a phone that has not seen the edit. */
  abstract tap(person: Person, message: Shown, label: string): void;
  /** With no `message`, it is a direct message that replies to nothing. */
  abstract write(person: Person, words: string, message?: Shown): void;
  /** Delivers the last tap or message again. */
  abstract repeat(): void;
  abstract get isListenedTo(): boolean;
  /** Whether the bot has acknowledged all that was delivered. */
  abstract get isAcknowledged(): boolean;

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  setOffline(isOffline: boolean) {
    this.isOffline = isOffline;
    if (isOffline) this.server.closeAllConnections();
  }

  close() {
    this.setOffline(true);
    this.server.close();
  }

  /** A copy of the first message with these words, once it is there and the bot listens. */
  async shows(words: string) {
    const message = await until(
      () => this.isListenedTo && this.messages.find((one) => one.text.includes(words)),
    );
    return structuredClone(message);
  }

  /** The last paragraph of a message, once it has been edited. */
  async outcomeOf({ id, text: before }: Shown) {
    const now = await until(() => this.messages.find((one) => one.id === id && one.text !== before));
    expect(now.buttons).toEqual([]);
    return now.text.split('\n\n').at(-1);
  }

  /** Writes, and gives the bot's response. */
  async responseTo(person: Person, words: string, message?: Shown) {
    const count = this.responses.length;
    this.write(person, words, message);
    return until(() => this.responses[count]);
  }

  signature(person: Person) {
    return `${NAMES[person]} (${this.title} ${this.ids[person]})`;
  }
}

export function dataOf({ buttons }: Shown, label: string) {
  const button = buttons.find((one) => one.label === label);
  if (!button) throw new Error(`no button is called ${label}: ${buttons.map((one) => one.label)}`);
  return button.data;
}
