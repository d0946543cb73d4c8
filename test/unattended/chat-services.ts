import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

// Stand-ins for the services. Each refuses what the real one refuses, and records what a reader would see.

type Body = Record<string, unknown>;

class Refusal extends Error {}

function within(text: unknown, limit: number) {
  if (typeof text !== 'string' || text.trim() === '') throw new Refusal('no text');
  if (text.length > limit || !text.isWellFormed()) throw new Refusal('too long, or not Unicode');
  return text;
}

/** What is read as markup shows as `MARKUP`. */
const READERS: Record<string, (body: Body) => string> = {
  '/hook/s3cret-path': (body) => JSON.stringify(body),
  '/slack/s3cret-path'({ text, mrkdwn }) {
    const linked = within(text, 4000).replace(/<[^>]*>/g, 'MARKUP');
    const styled = mrkdwn === false ? linked : linked.replace(/([*_~`]).+?\1/g, 'MARKUP');
    return styled.replace(/&(lt|gt|amp);/g, (_, name: 'lt') => ({ lt: '<', gt: '>', amp: '&' })[name]);
  },
  '/discord/s3cret-path?wait=true'({ content, allowed_mentions }) {
    if (JSON.stringify(allowed_mentions) !== '{"parse":[]}') return 'MARKUP';
    return within(content, 2000).replace(/\\([^\w\s]|_)|[*_~`|<[]|^[#>]/gm, (_, mark) => mark ?? 'MARKUP');
  },
  '/bot12:s3cret-path/sendMessage'({ chat_id, text, parse_mode }) {
    if (String(chat_id) !== '-100') throw new Refusal('chat not found');
    if (parse_mode) throw new Refusal("can't parse entities");
    return within(text, 4096);
  },
};

export async function startChatServices() {
  const seen = { hook: [], slack: [], discord: [], bot: [] } as Record<string, string[]>;
  const state = { requests: 0, status: (): number | Promise<number> => 200 };
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as Body;
    state.requests++;
    const read = READERS[request.url!];
    const status = read ? await state.status() : 404;
    if (status !== 200) return response.writeHead(status, { 'retry-after': '1' }).end(`no: ${request.url}`);
    try {
      seen[/[a-z]+/.exec(request.url!)![0]].push(read(body));
      response.end('ok');
    } catch (error) {
      response.writeHead(400).end(String(error));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const webhook = { TENUTO_NOTIFY_WEBHOOK: `${url}/hook/s3cret-path` };
  return {
    seen,
    state,
    webhook,
    all: {
      ...webhook,
      TENUTO_NOTIFY_SLACK: `${url}/slack/s3cret-path`,
      TENUTO_NOTIFY_DISCORD: `${url}/discord/s3cret-path`,
      TENUTO_NOTIFY_TELEGRAM_API: url,
      TENUTO_NOTIFY_TELEGRAM_TOKEN: '12:s3cret-path',
      TENUTO_NOTIFY_TELEGRAM_CHAT: '-100',
    },
    notices: () => seen.hook.map((text) => JSON.parse(text)),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
