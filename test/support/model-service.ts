import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { sendError, ServiceError } from './model-service/errors';
import { checkMedia } from './model-service/media';
import { checkKey, checkRequest, parseBody } from './model-service/refusals';
import { composeMessage, type Reply } from './model-service/reply';
import { describeRequest, type ModelRequest } from './model-service/request';
import { streamMessage } from './model-service/stream';

export { sampleOf } from './model-service/sample';
export type { ModelRequest, Reply };

/** A string is a final answer. Return a promise to hold the reply back. */
export type Script = (request: ModelRequest) => string | Reply | Promise<string | Reply>;

export interface ModelService {
  url: string;
  key: string;
  /** Every request received, refused ones too. */
  requests: ModelRequest[];
  script: Script;
  close(): Promise<void>;
}

export interface ModelServiceOptions {
  /** A token is four characters of JSON here. */
  contextTokens?: number;
}

/** A stand-in for the Anthropic Messages API, on loopback, that refuses what the real one refuses. */
export async function startModelService(
  script: Script = () => 'Done.',
  { contextTokens = 1_000_000 }: ModelServiceOptions = {},
): Promise<ModelService> {
  const server = createServer((incoming, response) => void serve(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const service: ModelService = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    key: 'sk-ant-made-up-for-tests',
    requests: [],
    script,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const raw = await text(incoming).catch(() => undefined);
    if (raw === undefined) return;
    const request = describeRequest(raw, incoming.headers);
    service.requests.push(request);
    try {
      if (incoming.method !== 'POST' || incoming.url?.split('?')[0] !== '/v1/messages')
        throw new ServiceError({ status: 404, message: 'Not found' });
      checkKey(incoming.headers, service.key);
      checkRequest(parseBody(raw), incoming.headers, contextTokens);
      await checkMedia(request.body);
      await answer(request, response);
    } catch (error) {
      // A fault in the script is a 400, so that nothing retries it.
      const { fault } =
        error instanceof ServiceError
          ? error
          : { fault: { status: 400, message: `The stand-in's script threw: ${String(error)}` } };
      request.status = fault.status;
      request.error = fault.message;
      sendError(response, fault);
    }
  }

  async function answer(request: ModelRequest, response: ServerResponse): Promise<void> {
    const scripted = await service.script(request);
    const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (reply.error) throw new ServiceError(reply.error);

    const message = composeMessage(request.body, reply);
    request.status = 200;
    if (request.body.stream) streamMessage(response, request.body, message, reply);
    else if (reply.breakStream === 'error') throw new ServiceError({ status: 529 });
    else if (reply.breakStream === 'close') response.destroy();
    else if (!reply.breakStream)
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));
  }

  return service;
}
