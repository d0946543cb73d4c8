import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import getPort from 'get-port';
import { until } from '../support/world';

export const CONTEXT_TOKENS = 2048;

export interface Exchange {
  /** Those of its fields that the tests read. */
  body: { messages: { content: string }[]; tools?: object[]; response_format?: { type: string } };
  status?: number;
  /** As far as it has come. */
  reply: string;
}

/** Of either protocol. */
interface StreamEvent {
  type?: string;
  delta?: string;
  choices?: { delta: { content?: string } }[];
  usage?: { prompt_tokens: number };
  response?: { usage: { input_tokens: number } };
}

export type Llama = Awaited<ReturnType<typeof startLlama>>;

/** The real llama.cpp server, behind a relay that records what passes and changes nothing. */
export async function startLlama() {
  const port = await getPort();
  const launch = async () => {
    const args = [
      ...[
        '--model',
        process.env.TENUTO_TEST_WEIGHTS!,
        '--chat-template-file',
        join(__dirname, 'tools.jinja'),
      ],
      ...['--host', '127.0.0.1', '--port', `${port}`, '--threads', '1', '--parallel', '1'],
      ...['--ctx-size', `${CONTEXT_TOKENS}`, '--predict', '60', '--temp', '0'],
    ];
    const started = spawn(process.env.TENUTO_TEST_LLAMA!, args, { env: {}, stdio: 'ignore' });
    const isUp = () => fetch(`http://127.0.0.1:${port}/health`).then(({ ok }) => ok);
    await until(() => isUp().catch(() => false));
    return started;
  };
  let server = await launch();
  const kill = () => (server.kill('SIGKILL') ? once(server, 'exit') : undefined);

  const exchanges: Exchange[] = [];
  let onWords: (() => void) | undefined;
  const relay = createServer(async (incoming, outgoing) => {
    const sent = await text(incoming);
    const exchange: Exchange = { body: JSON.parse(sent), reply: '' };
    exchanges.push(exchange);
    const { method, headers, url: path } = incoming;
    const upstream = request({ host: '127.0.0.1', port, method, headers, path, agent: false }, (answer) => {
      outgoing.writeHead((exchange.status = answer.statusCode!), answer.headers);
      answer.on('data', (chunk) => {
        exchange.reply += chunk;
        if (onWords && wordsOf(exchange)) onWords();
      });
      pipeline(answer, outgoing, () => undefined);
    });
    outgoing.on('close', () => upstream.destroy());
    upstream.on('error', () => outgoing.destroy()).end(sent);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(relay.address() as AddressInfo).port}/v1`,
    exchanges,
    /** Stops the server's process at the first words of a reply, so that the reply cannot end before the test acts. */
    freezeInMidReply: () =>
      new Promise<void>((resolve) => {
        onWords = () => {
          onWords = undefined;
          server.kill('SIGSTOP');
          resolve();
        };
      }),
    thaw: () => server.kill('SIGCONT'),
    async crash() {
      await kill();
      server = await launch();
    },
    async close() {
      relay.close().closeAllConnections();
      await kill();
    },
  };
}

export function eventsOf({ reply }: Exchange): StreamEvent[] {
  return [...reply.matchAll(/^data: (\{.*)\n/gm)].map(([, json]) => JSON.parse(json));
}

/** The text of a reply, on either protocol. */
export function wordsOf(exchange: Exchange): string {
  return eventsOf(exchange)
    .map(({ type, delta, choices }) =>
      type === 'response.output_text.delta' ? delta : choices?.[0]?.delta.content,
    )
    .join('');
}
