import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import type { ChatReply } from './chat-service';
import { dataUrl, type Fault, name, parameters, schema } from './refusals';

// The stand-in's Responses API. It stores nothing. Its models reason, except `gpt-plain`.

const status = z.enum(['completed', 'incomplete']).optional();
const part = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('input_text'), text: z.string() }),
  z.strictObject({ type: z.literal('input_image'), image_url: dataUrl, detail: z.literal('auto') }),
  z.strictObject({
    type: z.literal('input_file'),
    filename: z.string(),
    file_data: z.string().startsWith('data:application/pdf;base64,'),
  }),
]);
const parts = z.union([z.string(), z.array(part).min(1)]);
const said = z.looseObject({ type: z.enum(['output_text', 'refusal']) });
const item = z.union([
  z.strictObject({ type: z.literal('message'), role: z.literal('user'), content: parts }),
  z.strictObject({
    type: z.literal('message'),
    role: z.literal('assistant'),
    content: z.union([z.string(), z.array(said)]),
    id: z.string().optional(),
    phase: z.enum(['commentary', 'final_answer']).optional(),
    status,
  }),
  z.strictObject({
    type: z.literal('reasoning'),
    id: z.string(),
    summary: z.array(z.unknown()),
    encrypted_content: z.string().optional(),
  }),
  z.strictObject({
    type: z.literal('function_call'),
    id: z.string().startsWith('fc_').optional(),
    call_id: z.string().max(64),
    name,
    arguments: z.string(),
    status,
  }),
  z.strictObject({ type: z.literal('function_call_output'), call_id: z.string(), output: parts }),
]);
const tool = z.strictObject({
  type: z.literal('function'),
  name,
  description: z.string().optional(),
  parameters,
  // Left out, it is true, and the model must give every optional argument.
  strict: z.literal(false),
});
const bodySchema = z.strictObject({
  model: z.string(),
  instructions: z.string(),
  input: z.array(item).min(1),
  stream: z.literal(true),
  store: z.literal(false),
  include: z.array(z.literal('reasoning.encrypted_content')).optional(),
  max_output_tokens: z.int().min(16).optional(),
  tools: z.array(tool).optional(),
  reasoning: z.strictObject({ effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']) }).optional(),
  text: z
    .strictObject({
      format: z.strictObject({ type: z.literal('json_schema'), name, strict: z.boolean(), schema }),
    })
    .optional(),
});

export type ResponsesBody = z.infer<typeof bodySchema>;

const invalid = (message: string): Fault => ({ status: 400, message });
/** Only the model that reasoned can read it. */
const sealed = (model: string, id: string) => Buffer.from(`${model} ${id}`).toString('base64');
const idOf = (entry?: object) => (entry && 'id' in entry ? (entry.id as string) : undefined);
/** The items of one reply have the same number. */
const replyOf = (entry?: object) => idOf(entry)?.split('_')[1];

/** Why the real service would refuse this request. */
export function faultInResponses(raw: unknown): Fault | undefined {
  const { data: body, error } = bodySchema.safeParse(raw);
  if (error) return invalid(z.prettifyError(error));
  const { model, input } = body;
  if (model === 'gpt-plain' && body.include)
    return invalid('Encrypted content is not supported with this model.');
  if (model === 'gpt-plain' && body.reasoning)
    return invalid("Unsupported parameter: 'reasoning.effort' is not supported with this model.");

  const unanswered = new Set<string>();
  for (const [index, entry] of input.entries()) {
    const id = idOf(entry);
    if (entry.type === 'function_call') unanswered.add(entry.call_id);
    if (entry.type === 'function_call_output' && !unanswered.delete(entry.call_id))
      return invalid(`No tool call found for function call output with call_id ${entry.call_id}.`);
    if (entry.type === 'reasoning') {
      if (!entry.encrypted_content)
        return { status: 404, message: `Item with id '${id}' not found. Items are not persisted.` };
      if (entry.encrypted_content !== sealed(model, entry.id))
        return invalid(`The encrypted content ${entry.encrypted_content} could not be verified.`);
      if (replyOf(input[index + 1]) !== replyOf(entry))
        return invalid(`Item '${id}' of type 'reasoning' was provided without its required following item.`);
    } else if (id && model !== 'gpt-plain' && replyOf(input[index - 1]) !== replyOf(entry))
      return invalid(`Item '${id}' was provided without its required 'reasoning' item.`);
  }
  const [call] = unanswered;
  return call ? invalid(`No tool output found for function call ${call}.`) : undefined;
}

export function responsesTurn({ input }: ResponsesBody) {
  const isReply = (entry?: ResponsesBody['input'][number]) =>
    entry && entry.type !== 'function_call_output' && !('role' in entry && entry.role === 'user');
  return 1 + input.filter((entry, index) => isReply(entry) && !isReply(input[index - 1])).length;
}

export function streamResponse(
  response: ServerResponse,
  body: ResponsesBody,
  turn: number,
  reply: ChatReply,
) {
  const { text = '', commentary, refusal, tools = [], finish, breakStream, usage } = reply;
  const send = (type: string, fields: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const output: object[] = [];
  const add = (entry: object, event = '', whole = '') => {
    const output_index = output.push(entry) - 1;
    send('response.output_item.added', { output_index, item: { type: entry['type'], id: idOf(entry) } });
    for (const delta of whole.match(/.{1,5}/gsu) ?? [])
      send(`response.${event}.delta`, { output_index, delta });
    send('response.output_item.done', { output_index, item: entry });
  };
  const message = (phase: string, content: object) => ({
    type: 'message',
    id: `msg_${turn}_${output.length}`,
    role: 'assistant',
    status: finish ? 'incomplete' : 'completed',
    phase,
    content: [content],
  });
  const say = (phase: string, words: string) =>
    add(message(phase, { type: 'output_text', text: words, annotations: [] }), 'output_text', words);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('response.created', { response: { status: 'in_progress', output: [] } });
  if (reply.streamError)
    return response.end(void send('response.failed', { response: { error: reply.streamError } }));
  if (body.model !== 'gpt-plain') {
    const id = `rs_${turn}`;
    add({ type: 'reasoning', id, summary: [], encrypted_content: body.include && sealed(body.model, id) });
  }
  if (commentary) say('commentary', commentary);
  if (text) say('final_answer', text);
  if (refusal) add(message('final_answer', { type: 'refusal', refusal }), 'refusal', refusal);
  for (const [index, { name, input }] of tools.entries()) {
    const json = typeof input === 'string' ? input : JSON.stringify(input);
    const ids = { id: `fc_${turn}_${index}`, call_id: `call_${turn}_${index}` };
    add({ type: 'function_call', ...ids, name, arguments: json }, 'function_call_arguments', json);
  }
  if (breakStream === 'stall') return;
  if (breakStream === 'error') send('error', { code: 'server_error', message: 'The server had an error' });
  if (breakStream) return response.end();
  send(finish ? 'response.incomplete' : 'response.completed', {
    response: {
      output,
      incomplete_details: finish ? { reason: finish === 'length' ? 'max_output_tokens' : finish } : null,
      usage: {
        input_tokens: usage?.prompt_tokens ?? 1000,
        input_tokens_details: usage?.prompt_tokens_details,
        output_tokens: usage?.completion_tokens ?? 100,
      },
    },
  });
  response.end();
}
