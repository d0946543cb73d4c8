import { z } from 'zod';
import { dialectOf } from './dialects';

export interface Fault {
  status: number;
  message: string;
  code?: string;
  headers?: Record<string, string>;
  /** The whole body, in place of the service's usual form. */
  body?: unknown;
}

export const dataUrl = z.string().regex(/^data:image\/(png|jpeg|gif|webp);base64,/);
export const name = z.string().regex(/^[\w-]{1,64}$/);
const text = z.strictObject({ type: z.literal('text'), text: z.string() });
const image = z.strictObject({
  type: z.literal('image_url'),
  image_url: z.object({ url: dataUrl }),
});
const words = z.union([z.string(), z.array(text).min(1)]);
const call = z.strictObject({
  id: z.string().max(40),
  type: z.literal('function'),
  function: z.strictObject({ name, arguments: z.string() }),
});
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('system'), content: words }),
  z.strictObject({
    role: z.literal('user'),
    content: z.union([z.string(), z.array(z.union([text, image])).min(1)]),
  }),
  z.strictObject({
    role: z.literal('assistant'),
    content: words.nullish(),
    tool_calls: z.array(call).min(1).optional(),
  }),
  z.strictObject({ role: z.literal('tool'), tool_call_id: z.string(), content: words }),
]);
export const parameters = z.looseObject({ type: z.literal('object'), properties: z.object({}) });
const tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({ name, description: z.string().optional(), parameters }),
});
export const schema = z.looseObject({ type: z.literal('object'), additionalProperties: z.literal(false) });

const bodySchema = z.strictObject({
  model: z.string(),
  messages: z.array(message).min(1),
  stream: z.literal(true),
  max_tokens: z.int().min(1).optional(),
  max_completion_tokens: z.int().min(1).optional(),
  stream_options: z.strictObject({ include_usage: z.boolean() }).optional(),
  tools: z.array(tool).min(1).max(128).optional(),
  reasoning_effort: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
  response_format: z
    .strictObject({
      type: z.literal('json_schema'),
      json_schema: z.strictObject({ name, strict: z.boolean(), schema }),
    })
    .optional(),
});

/** Why the real service would refuse this request. */
export function faultIn(raw: { model: string; messages: { role: string }[] }): Fault | undefined {
  const dialect = dialectOf(raw.model);
  if (!dialect)
    return { status: 404, code: 'model_not_found', message: `The model \`${raw.model}\` does not exist` };
  let turn = 0;
  const messages = raw.messages.map((sent) =>
    sent.role === 'assistant' && dialect.takeBack ? dialect.takeBack(sent, ++turn) : sent,
  );
  const refusal = dialect.refuses?.(raw) ?? messages.find((sent) => typeof sent === 'string');
  if (refusal) return { status: 400, message: refusal };
  const { data: body, error } = bodySchema.safeParse({ ...raw, messages });
  if (error) return { status: 400, message: z.prettifyError(error) };
  // The chat templates of many open models insist on it.
  if (/user,user/.test(body.messages.map(({ role }) => role).join()))
    return { status: 400, message: 'Conversation roles must alternate user/assistant/user/assistant/...' };

  const unanswered = new Set<string>();
  for (const message of body.messages) {
    if (message.role === 'tool') {
      if (!unanswered.delete(message.tool_call_id))
        return { status: 400, message: 'A tool message answers no call' };
    } else if (unanswered.size > 0) break;
    if (message.role === 'assistant') message.tool_calls?.forEach(({ id }) => unanswered.add(id));
  }
  return unanswered.size > 0
    ? { status: 400, message: 'Each tool call must be followed by its answer' }
    : undefined;
}
