import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { checkConversation } from './conversation';
import { refuse, ServiceError } from './errors';
import { blocksOf, inputTokensOf, type Body } from './request';
import { checkStrictSchema } from './strict-schema';

const MODELS = ['claude-fable-5-2', 'claude-opus-5-6', 'claude-sonnet-5-6', 'claude-haiku-5-5'];
const MAX_OUTPUT_TOKENS = 128_000;
const MAX_REQUEST_BYTES = 32_000_000;
const MAX_CACHE_BREAKPOINTS = 4;
const TOOL_NAME = /^[a-zA-Z0-9_-]{1,128}$/;
const BUILT_IN_TOOLS: Record<string, string> = {
  bash_20250124: 'bash',
  text_editor_20250728: 'str_replace_based_edit_tool',
  web_search_20260318: 'web_search',
  web_fetch_20260318: 'web_fetch',
};

const unchecked = (names: string): Record<string, z.ZodType> =>
  Object.fromEntries(names.split(' ').map((name) => [name, z.unknown().optional()]));

const content = z.union([z.string(), z.array(z.looseObject({ type: z.string() }))]);

const STABLE_FIELDS = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(1),
  messages: z.array(z.strictObject({ role: z.enum(['user', 'assistant', 'system']), content })),
  system: content.optional(),
  tools: z.array(z.looseObject({ name: z.string() })).optional(),
  output_config: z
    .strictObject({
      effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).nullish(),
      format: z.strictObject({ type: z.literal('json_schema'), schema: z.looseObject({}) }).nullish(),
    })
    .optional(),
  ...unchecked('cache_control container diagnostics inference_geo metadata service_tier speed'),
  ...unchecked('stop_sequences stream thinking tool_choice temperature top_p top_k'),
});

const BETA_FIELDS = STABLE_FIELDS.extend(unchecked('compaction context_management fallbacks mcp_servers'));

export function checkKey(headers: IncomingHttpHeaders, key: string): void {
  const given = headers['x-api-key'] ?? headers.authorization?.replace(/^Bearer /, '');
  if (given !== key)
    throw new ServiceError({
      status: 401,
      message: given ? 'invalid x-api-key' : 'x-api-key header is required',
    });
}

export function parseBody(raw: string): Body {
  if (Buffer.byteLength(raw) > MAX_REQUEST_BYTES) throw new ServiceError({ status: 413 });
  try {
    return JSON.parse(raw, (key, value: unknown) => {
      if (/\p{Surrogate}/u.test(typeof value === 'string' ? `${key} ${value}` : key))
        throw new Error('no low surrogate in string');
      return value;
    }) as Body;
  } catch (error) {
    return refuse(`The request body is not valid JSON: ${(error as Error).message}`);
  }
}

export function checkRequest(body: Body, headers: IncomingHttpHeaders, contextTokens: number): void {
  checkFields(body, headers['anthropic-beta'] ? BETA_FIELDS : STABLE_FIELDS);
  if (!MODELS.includes(body.model)) throw new ServiceError({ status: 404, message: `model: ${body.model}` });
  checkSettings(body);
  checkTools(body);
  checkCacheBreakpoints(body);
  checkConversation(body);
  const tokens = inputTokensOf(body);
  if (tokens > contextTokens) refuse(`prompt is too long: ${tokens} tokens > ${contextTokens} maximum`);
}

function checkFields(body: Body, fields: z.ZodType): void {
  const issue = fields.safeParse(body).error?.issues[0];
  if (issue?.code === 'unrecognized_keys')
    refuse(`${[...issue.path, issue.keys[0]].join('.')}: Extra inputs are not permitted`);
  if (issue) refuse(`${issue.path.join('.')}: ${issue.message}`);
}

function checkSettings(body: Body): void {
  const { thinking, tool_choice, max_tokens, output_config } = body;
  for (const name of ['temperature', 'top_p', 'top_k'])
    if (name in body) refuse(`\`${name}\` is not supported for this model.`);
  if (tool_choice?.type === 'any' || tool_choice?.type === 'tool')
    refuse('tool_choice: type "tool" and "any" are not supported for this model.');
  if (thinking?.type === 'disabled' || thinking?.type === 'enabled')
    refuse(
      `"thinking.type.${thinking.type}" is not supported for this model. ` +
        'Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.',
    );
  if (thinking && 'budget_tokens' in thinking)
    refuse('thinking.adaptive.budget_tokens: Extra inputs are not permitted');
  if (max_tokens > MAX_OUTPUT_TOKENS)
    refuse(
      `max_tokens: ${max_tokens} > ${MAX_OUTPUT_TOKENS}, which is the maximum allowed number of output tokens for ${body.model}`,
    );
  if (output_config?.format) checkStrictSchema(output_config.format.schema, 'output_config.format.schema');
}

function checkTools(body: Body): void {
  const tools = (body.tools ?? []) as {
    name: string;
    type?: string;
    strict?: boolean;
    input_schema?: { type?: string };
  }[];
  tools.forEach(({ name, type, strict, input_schema }, index) => {
    if (type && type !== 'custom') {
      const fixedName =
        BUILT_IN_TOOLS[type] ??
        refuse(`tools.${index}: Input tag '${type}' does not match any of the expected tags`);
      if (name !== fixedName) refuse(`tools.${index}.${type}.name: Input should be '${fixedName}'`);
      return;
    }
    const where = `tools.${index}.custom`;
    if (!TOOL_NAME.test(name)) refuse(`${where}.name: String should match pattern '${TOOL_NAME.source}'`);
    if (input_schema?.type !== 'object') refuse(`${where}.input_schema.type: Input should be 'object'`);
    if (strict) checkStrictSchema(input_schema, where);
  });
  if (new Set(tools.map(({ name }) => name)).size < tools.length) refuse('tools: Tool names must be unique.');
}

function checkCacheBreakpoints(body: Body): void {
  const blocks = body.messages.flatMap(({ content }) => blocksOf(content));
  const found = [body, ...blocksOf(body.system), ...(body.tools ?? []), ...blocks].filter(
    (part) => 'cache_control' in part && part.cache_control,
  ).length;
  if (found > MAX_CACHE_BREAKPOINTS)
    refuse(
      `A maximum of ${MAX_CACHE_BREAKPOINTS} blocks with cache_control may be provided. Found ${found}.`,
    );
}
