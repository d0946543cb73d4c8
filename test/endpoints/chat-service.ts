import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as textIn } from 'node:stream/consumers';
import type OpenAI from 'openai';
import { dialectOf } from './dialects';
import { type Fault, faultIn } from './refusals';
import { faultInResponses, type ResponsesBody, responsesTurn, streamResponse } from './responses';

export interface ChatRequest {
  body: OpenAI.ChatCompletionCreateParamsStreaming;
  /** The body again, if it came to the Responses API. */
  responses?: ResponsesBody;
  authorization?: string;
  /** 1 for the request that opens a conversation. */
  turn: number;
  /** Why it was refused. */
  error?: string;
}

export interface ChatReply {
  text?: string;
  /** What a reasoning model says before its answer, on the Responses API. */
  commentary?: string;
  refusal?: string;
  /** The nth delta of a reply that never ends. */
  endless?: (count: number) => object;
  /** Text as `input` is sent as it is, so that it can be broken JSON. */
  tools?: { name: string; input: object | string }[];
  finish?: string;
  usage?: OpenAI.CompletionUsage | null;
  error?: Fault;
  /** Sent in the stream, after the status 200. */
  streamError?: object;
  breakStream?: 'close' | 'stall' | 'error' | 'comments' | 'empty chunks' | 'no headers';
}

export type ChatService = Awaited<ReturnType<typeof startChatService>>;

const USAGE = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };

/** A stand-in for OpenAI's two APIs, on loopback. Under `/open` it takes no key, like a local server. */
export async function startChatService() {
  const server = createServer((incoming, response) => void serve(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const service = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    key: 'sk-made-up-for-tests',
    requests: [] as ChatRequest[],
    script: (() => 'Done.') as (request: ChatRequest) => string | ChatReply,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const body = JSON.parse(await textIn(incoming)) as ChatRequest['body'];
    const responses = incoming.url?.endsWith('/responses') ? (body as unknown as ResponsesBody) : undefined;
    const turn = responses
      ? responsesTurn(responses)
      : 1 + body.messages.filter(({ role }) => role === 'assistant').length;
    const request: ChatRequest = { body, responses, turn, authorization: incoming.headers.authorization };
    service.requests.push(request);
    const refusal = faultAtTheDoor(incoming) ?? (responses ? faultInResponses(body) : faultIn(body));
    const scripted = refusal ? { error: refusal } : service.script(request);
    const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (!reply.error)
      return responses ? streamResponse(response, responses, turn, reply) : stream(response, request, reply);
    const { status, headers, message, code = null } = reply.error;
    request.error = message;
    const usual = { error: { message, type: 'invalid_request_error', code } };
    const sent = JSON.stringify(reply.error.body ?? dialectOf(body.model)?.errorBody?.(reply.error) ?? usual);
    const length = Buffer.byteLength(sent);
    response.writeHead(status, { 'content-type': 'application/json', 'content-length': length, ...headers });
    response.end(sent);
  }

  function faultAtTheDoor({ url, headers }: IncomingMessage): Fault | undefined {
    const [, door] = /^\/(open|v1)\/(chat\/completions|responses)$/.exec(url ?? '') ?? [];
    if (door === 'open') return undefined;
    if (!door) return { status: 404, message: `Invalid URL (POST ${url})` };
    if (headers.authorization === `Bearer ${service.key}`) return undefined;
    return {
      status: 401,
      code: 'invalid_api_key',
      message: `Incorrect API key provided: ${headers.authorization}`,
    };
  }

  return service;
}

function stream(response: ServerResponse, { body, turn }: ChatRequest, reply: ChatReply) {
  const { text = '', tools = [], usage = USAGE, breakStream, endless, refusal } = reply;
  const dialect = dialectOf(body.model);
  const write = (data: object) => response.write(`data: ${JSON.stringify(data)}\n\n`);
  const chunk = (fields: object) =>
    write({ id: 'chatcmpl-1', object: 'chat.completion.chunk', model: body.model, ...fields });
  const send = (delta: object, finish_reason: string | null = null) =>
    chunk({ choices: [{ index: 0, delta, finish_reason }] });
  const pieces = (whole: string) => whole.match(/.{1,5}/gsu) ?? [];

  if (breakStream === 'no headers') return;
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ role: 'assistant', content: '' });
  if (reply.streamError) return response.end(void write({ error: reply.streamError }));
  for (const delta of dialect?.thinks?.(turn) ?? []) send(delta);
  if (endless) {
    let count = 0;
    const flood = () => {
      while (send(endless(count++)));
    };
    response.on('drain', flood);
    return flood();
  }
  if (refusal) send({ refusal });
  for (const content of pieces(text)) send({ content });
  for (const [index, { name, input }] of tools.entries()) {
    const call = { index, id: `call_${turn}_${index}`, type: 'function', function: { name, arguments: '' } };
    send({ tool_calls: [{ ...call, ...(index === 0 && dialect?.signs?.(turn)) }] });
    for (const piece of pieces(typeof input === 'string' ? input : JSON.stringify(input)))
      send({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  if (breakStream === 'stall') return;
  if (breakStream === 'comments' || breakStream === 'empty chunks') {
    const empty = () => send({ role: 'assistant', content: '', tool_calls: [] }) && write({ type: 'ping' });
    const pings = setInterval(breakStream === 'comments' ? () => response.write(': alive\n\n') : empty, 100);
    return response.on('close', () => clearInterval(pings));
  }
  if (breakStream === 'error') write({ error: { message: 'The server had an error', type: 'server_error' } });
  if (breakStream) return response.end();
  send({}, reply.finish ?? (tools.length > 0 ? 'tool_calls' : 'stop'));
  if (usage && body.stream_options?.include_usage)
    chunk({ choices: [], usage, system_fingerprint: dialect?.fingerprint });
  response.end('data: [DONE]\n\n');
}
