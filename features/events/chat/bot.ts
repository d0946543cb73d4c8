import { z } from 'zod';
import type { Notice } from '../../../protocol/notices';

// What Slack and Telegram have in common. A call that fails throws a `DeliveryError`, which never holds a token.

export const connectionSchema = z.object({
  service: z.enum(['slack', 'telegram']),
  api: z.string(),
  token: z.string(),
  /** Slack's, for Socket Mode. */
  appToken: z.string().optional(),
  /** The variables that name a proxy or a certificate authority. */
  network: z.record(z.string(), z.string()),
});

/** How to reach a bot. */
export type Connection = z.infer<typeof connectionSchema>;

export const placeSchema = z.object({ chat: z.string(), id: z.string() });

/** Where a message is. */
export type Place = z.infer<typeof placeSchema>;

export interface Button {
  label: string;
  /** It comes back with a tap. Telegram allows 64 bytes. */
  data: string;
  style?: 'primary' | 'danger';
}

/** What a message shows. */
export interface Content {
  notice: Pick<Notice, 'title' | 'message' | 'command'>;
  /** How to answer, or later the outcome. It has at most `FOOTER_CHARS`. */
  footer?: string;
  buttons: Button[];
}

export const FOOTER_CHARS = 300;

export const updateSchema = z.object({
  /** The same each time that it is delivered. */
  id: z.string(),
  /** `text` is a message that replies to nothing. */
  kind: z.enum(['tap', 'reply', 'text']),
  user: z.object({ id: z.string(), name: z.string().optional() }),
  /** The message that was tapped or replied to. For a `text`, that message itself. */
  target: placeSchema,
  /** What a response refers to: a tap's id, or the person's own message. */
  handle: z.string(),
  /** The words, or the button's data. */
  text: z.string(),
  sentAt: z.number(),
  /** Whether it was surely meant for the bot. In a channel, most messages are not. */
  isForBot: z.boolean(),
});

/** Something that a person did. */
export type Update = z.infer<typeof updateSchema>;

export interface Listener {
  /** Once this has resolved, the service is told that it need not deliver the update again. */
  take(update: Update): Promise<void>;
  /** The messages whose replies count, for a service that does not keep updates while nobody listens. */
  threads(): Place[];
  connected(): void;
}

export interface Bot {
  post(chat: string, content: Content): Promise<Place>;
  edit(place: Place, content: Content): Promise<void>;
  /** Says something to whoever made the update. */
  respond(update: Update, text: string): Promise<void>;
  nameOf(user: Update['user']): Promise<string | undefined>;
  /** Goes on until `signal` fires, and throws when the connection is lost. */
  listen(listener: Listener, signal: AbortSignal): Promise<void>;
}

export const SERVICE_NAMES = { slack: 'Slack', telegram: 'Telegram' };
