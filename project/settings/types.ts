import ms from 'ms';
import { z } from 'zod';
import { EFFORTS } from '../../dsl/compiled-flow';
import { hasKeyInUrl, hasVendorsKey, looksLikeKey } from './keys';

const CAP_ERROR = 'must be an amount above 0, or off';

/** Dollars for a million tokens. */
export const priceSchema = z.strictObject({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cacheRead: z.number().nonnegative().optional(),
});

/** An amount such as `50` or `$50`, or `off`. */
export const capSchema = z.preprocess(
  (given) => {
    if (given === false || (typeof given === 'string' && /^(off|false)$/i.test(given))) return 'off';
    return typeof given === 'string' ? Number(given.replace(/^\$/, '')) : given;
  },
  z.union([z.literal('off'), z.number().positive(CAP_ERROR)], CAP_ERROR),
);

/** A service that speaks one of OpenAI's protocols. */
export const endpointSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'expected an http or https URL', abort: true })
    .refine((url) => !hasKeyInUrl(url), 'a key belongs in a variable, not in the URL'),
  /** The variable that holds its key. A local server may need none. */
  keyVariable: z
    .string()
    .refine(
      (name) => /^[A-Za-z_]\w*$/.test(name) && !looksLikeKey(name),
      'expected the name of a variable, not the key itself',
    )
    .optional(),
  /** Chat completions, or the Responses API. Without it, the URL and the service decide. */
  api: z.enum(['chat', 'responses']).optional(),
  /** For steps that name no model. */
  model: z
    .string()
    .min(1)
    .refine((model) => !hasVendorsKey(model), 'expected a model, not a key')
    .optional(),
  /** For its models that `prices` does not list. */
  price: priceSchema.optional(),
  /** Whether it can hold a reply to a schema and still let the model call tools. */
  schemaWithTools: z.boolean().optional(),
});

/** Who does one kind of a development plan's work. */
export const roleSchema = z.strictObject({
  agent: z.string().optional(),
  model: z.string().optional(),
  effort: z.enum(EFFORTS).optional(),
  prompt: z.string().optional(),
});

const listOf = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> =>
  z.array(item).default([]);

/** What the sandbox opens. */
export const allowSchema = z.strictObject({
  hosts: listOf(
    z
      .string()
      .regex(
        /^(\*|(\*\.)?[\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i,
        'expected a host such as api.example.com or "*.example.com", with no https:// and no path',
      ),
  ),
  ports: listOf(z.int().min(1).max(65_535)),
  write: listOf(z.string().min(1)),
  read: listOf(z.string().min(1)),
  env: listOf(z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable')),
});

export type Price = z.infer<typeof priceSchema>;

export type Endpoint = z.infer<typeof endpointSchema>;

export const nameSchema = z
  .string()
  .regex(/^[\w.-]{1,64}$/, 'must be 1 to 64 letters, digits, dots, dashes or underscores');

export const durationSchema = z
  .string()
  .transform((text) => (/^(0|.{1,20}[a-z])$/i.test(text) ? ms(text as ms.StringValue) : NaN))
  .pipe(z.number('must be a duration, such as 30s, 12h or 7d').nonnegative('must not be negative'));

export const keysSchema = z
  .string()
  .regex(
    /^[\w+/-]{43}=?(\s*,\s*[\w+/-]{43}=?)*$/,
    'must be 32 bytes in base64. Make one with: openssl rand -base64 32',
  )
  .transform((text) => text.split(',').map((key) => Buffer.from(key.trim(), 'base64')));

export const listenAddressSchema = z
  .string()
  .regex(/^(\d+(\.\d+){3}|\[[\da-f:]+\]):\d{1,5}$/i, 'must be like 127.0.0.1:9464');

export const httpUrlSchema = z.url({
  protocol: /^https?$/,
  error: 'must be an http or https URL',
  abort: true,
});

/** A list of a chat service's user ids, or a text with commas between them. */
export function userIdsSchema(pattern: RegExp, problem: string): z.ZodType<string[]> {
  const listed = (given: unknown): unknown[] =>
    (Array.isArray(given) ? given : String(given).split(/[\s,]+/)).map(String).filter(Boolean);
  return z.preprocess(listed, z.array(z.string().regex(pattern, problem)));
}

export const webhookUrlSchema = httpUrlSchema.refine(
  (url) => !new URL(url).username,
  'must not hold a user name or password',
);
