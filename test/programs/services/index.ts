import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Script } from '../../support/model-service';
import { blocksOf } from '../../support/model-service/request';
import { chatCompletions } from './chat-completions';
import { generateContent } from './generate-content';
import { responses } from './responses';
import { type Answer, type Ask, TOKENS } from './wire';

const WIRES = [chatCompletions, responses, generateContent];

/** Stand-ins for every vendor's model, on loopback, that follow one script. */
export class Services {
  url!: string;
  asks: Ask[] = [];
  script: (ask: Ask) => Answer | Promise<Answer> = () => ({ text: 'Done.' });

  private readonly server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => undefined);
    const wire = WIRES.find(({ path }) => path.test(request.url!));
    if (!raw || !wire) return void response.writeHead(404).end();
    const ask = {
      ...wire.read(JSON.parse(raw), request.url!),
      text: raw,
      isBrokenOff: () => response.destroyed,
    };
    const answer = await this.answer(ask);
    if (answer.error) {
      response.writeHead(answer.error.status, {
        'content-type': 'application/json',
        ...answer.error.headers,
      });
      return void response.end(JSON.stringify(wire.error(answer.error)));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of wire.events(answer, ask.model))
      response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    response.end();
  });

  /** The script for the stand-in for the Messages API, which Claude Code speaks. */
  readonly messages: Script = async ({ body }) => {
    const { text, call, error } = await this.answer({
      model: body.model,
      text: JSON.stringify(body),
      tools: (body.tools ?? []).map((tool) => tool['name']),
      results: body.messages
        .flatMap(({ content }) => blocksOf(content))
        .flatMap((block) => (block.type === 'tool_result' ? JSON.stringify(block.content) : [])),
    });
    const usage = {
      input_tokens: TOKENS.input - TOKENS.cached,
      cache_read_input_tokens: TOKENS.cached,
      output_tokens: TOKENS.output,
    };
    return { text, tools: call && [call], error, usage };
  };

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async close() {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  private answer(ask: Ask) {
    this.asks.push(ask);
    return this.script(ask);
  }
}
