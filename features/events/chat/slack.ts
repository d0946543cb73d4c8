import { setTimeout as sleep } from 'node:timers/promises';
import { type KnownBlock, type PlainTextElement, WebClient } from '@slack/web-api';
import { DeliveryError } from '../../../activities/notify/service';
import { asEntities, fitted, textOf } from '../../../activities/notify/text';
import type { Bot, Connection, Content, Listener, Place, Update } from './bot';
import { clientOptions, explain } from './slack-api';
import { holdSocket } from './slack-socket';
import { messageIn } from './slack-updates';

const LIMITS = { section: 3000, footer: 900, label: 75, buttonsInRow: 25 };
const PLAIN = { mrkdwn: false, unfurl_links: false, unfurl_media: false };

export class SlackBot implements Bot {
  private readonly client: WebClient;

  constructor(private readonly connection: Connection) {
    this.client = new WebClient(connection.token, clientOptions(connection));
  }

  async post(chat: string, content: Content): Promise<Place> {
    const sent = await this.client.chat
      .postMessage({ channel: chat, ...PLAIN, ...messageOf(content) })
      .catch(explain);
    return { chat: sent.channel ?? chat, id: sent.ts ?? '' };
  }

  async edit({ chat, id }: Place, content: Content): Promise<void> {
    // Unlike a post, an edit looks for links and mentions unless it is told not to.
    await this.client.chat
      .update({ channel: chat, ts: id, parse: 'none', ...messageOf(content) })
      .catch(explain);
  }

  async respond({ kind, user, target }: Update, words: string): Promise<void> {
    if (!words) return;
    const text = fitted(words, LIMITS.section, asEntities);
    const message = { channel: target.chat, text, blocks: [section(text)] };
    if (kind === 'tap') await this.client.chat.postEphemeral({ ...message, user: user.id }).catch(explain);
    else await this.client.chat.postMessage({ ...message, ...PLAIN, thread_ts: target.id }).catch(explain);
  }

  /** A message has only its sender's id. An answer does not wait for a name that cannot be had. */
  async nameOf({ id, name }: Update['user']): Promise<string | undefined> {
    const found = await this.client.users.info({ user: id }).catch(() => undefined);
    return found?.user?.real_name || found?.user?.name || name;
  }

  listen(listener: Listener, signal: AbortSignal): Promise<void> {
    return holdSocket(this.connection, listener, (over) => this.catchUp(listener, over), signal);
  }

  /** Slack gives up on an event within minutes, so the replies that were missed are read from their threads. */
  private async catchUp(listener: Listener, signal: AbortSignal): Promise<void> {
    for (const { chat: channel, id: ts } of listener.threads()) {
      let cursor: string | undefined;
      do {
        const page = await patiently(
          () => this.client.conversations.replies({ channel, ts, cursor }),
          signal,
        );
        for (const message of page?.messages ?? []) {
          const update = messageIn({ ...message, channel });
          if (update?.kind === 'reply' && !signal.aborted) await listener.take(update);
        }
        cursor = page?.response_metadata?.next_cursor;
      } while (cursor);
    }
  }
}

/** Waits out a rate limit. Absent if Slack refuses the call, as for a thread that was deleted. */
async function patiently<T>(call: () => Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await call().catch(explain);
    } catch (error) {
      if (!(error instanceof DeliveryError)) throw error;
      if (!error.outlook.passing) return undefined;
      await sleep(error.outlook.waitMs ?? 5000, undefined, { signal });
    }
  }
}

/** `text` is what a phone's notification shows. */
function messageOf({ notice, footer, buttons }: Content): { text: string; blocks: KnownBlock[] } {
  const texts = [textOf(notice, LIMITS.section, asEntities)];
  if (footer) texts.push(fitted(footer, LIMITS.footer, asEntities));
  const blocks = texts.map(section);
  for (let first = 0; first < buttons.length; first += LIMITS.buttonsInRow) {
    const elements = buttons.slice(first, first + LIMITS.buttonsInRow).map(({ label, data, style }) => ({
      type: 'button' as const,
      text: plain(fitted(label, LIMITS.label, asEntities)),
      action_id: data,
      value: data,
      style,
    }));
    blocks.push({ type: 'actions', elements });
  }
  return { text: texts.join('\n\n'), blocks };
}

function section(text: string): KnownBlock {
  return { type: 'section', text: plain(text) };
}

function plain(text: string): PlainTextElement {
  return { type: 'plain_text', text, emoji: false };
}
