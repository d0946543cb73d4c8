import { z } from 'zod';
import type { Update } from './bot';

const tapSchema = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string(), username: z.string().optional() }),
  container: z.object({ channel_id: z.string(), message_ts: z.string() }),
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })]),
});

/** A new message by a person. An edit, a deletion and a bot's message have another shape. */
const messageSchema = z.object({
  type: z.literal('message'),
  subtype: z.enum(['thread_broadcast', 'file_share']).optional(),
  bot_id: z.null().optional(),
  user: z.string(),
  text: z.string().default(''),
  channel: z.string(),
  channel_type: z.string().optional(),
  ts: z.string(),
  thread_ts: z.string().optional(),
});

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

export function tapIn(payload: unknown): Update | undefined {
  const { data } = tapSchema.safeParse(payload);
  if (!data) return undefined;
  const { user, container, actions } = data;
  const [{ value, action_ts: ts }] = actions;
  return {
    id: `tap ${user.id} ${ts}`,
    kind: 'tap',
    user: { id: user.id, name: user.username },
    target: { chat: container.channel_id, id: container.message_ts },
    handle: ts,
    text: value,
    sentAt: Number(ts) * 1000,
    isForBot: true,
  };
}

export function messageIn(event: unknown): Update | undefined {
  const { data } = messageSchema.safeParse(event);
  if (!data) return undefined;
  const { user, text, channel, channel_type, ts, thread_ts = ts } = data;
  return {
    id: `message ${channel} ${ts}`,
    kind: thread_ts === ts ? 'text' : 'reply',
    user: { id: user },
    target: { chat: channel, id: thread_ts },
    handle: ts,
    text: asTyped(text),
    sentAt: Number(ts) * 1000,
    isForBot: channel_type === 'im',
  };
}

/** Slack escapes `&`, `<` and `>`, and puts each link and mention between `<` and `>`. */
export function asTyped(text: string): string {
  return text
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      if (/^[@#]/.test(target)) return label ? `${target[0]}${label}` : target;
      if (target.startsWith('!')) return label ?? `@${target.slice(1)}`;
      if (!label) return target;
      // Slack made a link of what only looks like one, such as `setup.py`.
      const isAutomatic =
        /^(mailto|tel):/.test(target) || [label, `http://${label}`, `https://${label}`].includes(target);
      return isAutomatic ? label : `${label} (${target})`;
    })
    .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}
