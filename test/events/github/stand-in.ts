import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Issues } from './issues';
import { type Json, type Call, type Handler, Refusal, Reply } from './reply';

export const TOKEN = 'ghp_madeUpForTheStandIn0123456789abcdefgh';

const PERMISSIONS = { admin: 'admin', maintain: 'write', write: 'write', triage: 'read', read: 'read' };
const SECONDARY = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';

/** GitHub's REST API for one repository, on loopback. It holds a client to the rules that GitHub documents. */
export class GitHubStandIn {
  url = '';
  readonly repository = 'acme/shop';
  /** Whose token `TOKEN` is. */
  login = 'olivia';
  readonly roles: Record<string, keyof typeof PERMISSIONS> = {
    olivia: 'admin',
    maya: 'maintain',
    will: 'write',
    trish: 'triage',
    rita: 'read',
  };
  readonly requests: { method: string; path: string; status: number; headers: IncomingHttpHeaders }[] = [];
  /** What a client did that GitHub tells it not to. A test expects none. */
  readonly violations: string[] = [];
  /** The primary rate limit. `reset` is in seconds since 1970. */
  quota = { remaining: 5000, reset: Math.ceil(Date.now() / 1000) + 3600 };
  largestPage = 100;
  /** How far GitHub's clock is ahead of this machine's. */
  aheadMs = 0;
  /** Hears each event, with the payload of its webhook. */
  onEvent: (name: string, payload: object) => void = () => undefined;
  readonly issues: Issues;

  private readonly routes: { pattern: RegExp; handler: Handler }[] = [];
  private readonly faults: { pattern: RegExp; reply: Reply; isAfterwards: boolean }[] = [];
  private limitedUntil = 0;
  private lastId = 1000;
  private readonly server = createServer((request, response) => {
    void this.serve(request).then(({ status, body, headers }) => {
      this.requests.push({ method: request.method!, path: request.url!, status, headers: request.headers });
      response.writeHead(status, headers).end(body as string);
    });
  });

  private constructor() {
    this.route('GET /user', () => {
      if (this.login.endsWith('[bot]')) throw new Refusal(403, 'Resource not accessible by integration');
      return this.user(this.login);
    });
    this.route('GET /repos/:owner/:repo', () => this.repo());
    this.route('GET /repos/:owner/:repo/collaborators/:login/permission', ({ params: { login } }) => {
      if (login === 'ghost') throw new Refusal(404, 'ghost is not a user');
      const role = this.roles[login!] ?? (login!.endsWith('[bot]') ? undefined : 'read');
      return {
        permission: role ? PERMISSIONS[role] : 'none',
        role_name: role ?? '',
        user: this.user(login!),
      };
    });
    this.issues = new Issues(this);
  }

  static async start() {
    const github = new GitHubStandIn();
    await once(github.server.listen(0, '127.0.0.1'), 'listening');
    github.url = `http://127.0.0.1:${(github.server.address() as AddressInfo).port}`;
    return github;
  }

  async close() {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  get variables() {
    return { GITHUB_API_URL: this.url, GITHUB_TOKEN: TOKEN, GITHUB_REPOSITORY: this.repository };
  }

  /**
   * As in `GET /repos/:owner/:repo/pulls/:number`. A parameter named `number` or `id` takes only digits. A handler's
   * array is paged, and so is the array beside a `total_count`. It may also return a `Reply`, or throw a `Refusal`.
   */
  route(route: string, handler: Handler) {
    const groups = route.replace(
      /:(\w+)/g,
      (_, name) => `(?<${name}>${/^(number|id)$/.test(name) ? '\\d+' : '[^/]+'})`,
    );
    this.routes.unshift({ pattern: new RegExp(`^${groups}$`), handler });
  }

  /** Fails the next request whose `METHOD /path` fits. With `isAfterwards`, its work is done all the same. */
  failNext(pattern: RegExp, status = 502, isAfterwards = false) {
    this.faults.push({ pattern, reply: new Reply(status, { message: 'Server Error' }), isAfterwards });
  }

  /** Has the next request that fits meet a secondary rate limit. */
  limitNext(pattern: RegExp, seconds?: number, status = 403) {
    const reply = new Reply(
      status,
      { message: SECONDARY },
      seconds ? { 'retry-after': String(seconds) } : {},
    );
    this.faults.push({ pattern, reply, isAfterwards: false });
  }

  nextId() {
    return ++this.lastId;
  }

  /** GitHub's times have whole seconds. */
  now() {
    return new Date(Date.now() + this.aheadMs).toISOString().replace(/\.\d+/, '');
  }

  user(login: string) {
    return { login, type: login.endsWith('[bot]') ? 'Bot' : 'User' };
  }

  repo() {
    const [owner, name] = this.repository.split('/');
    const html_url = `https://github.com/${this.repository}`;
    return {
      id: 1,
      name,
      full_name: this.repository,
      owner: this.user(owner!),
      html_url,
      default_branch: 'main',
    };
  }

  emit(name: string, sender: string, payload: object) {
    this.onEvent(name, structuredClone({ ...payload, repository: this.repo(), sender: this.user(sender) }));
  }

  private async serve(request: IncomingMessage) {
    const body = await text(request);
    const now = Date.now() + this.aheadMs;
    if (now >= this.quota.reset * 1000) this.quota = { remaining: 5000, reset: Math.ceil(now / 1000) + 3600 };
    if (now < this.limitedUntil) this.violations.push(`${request.method} ${request.url} came while limited`);
    const isUsedUp = this.quota.remaining === 0;
    const reply = isUsedUp
      ? new Reply(403, { message: 'API rate limit exceeded' })
      : await this.answer(request, body).catch(
          (error) =>
            new Reply(error instanceof Refusal ? error.status : 500, {
              message: error.message,
              ...error.more,
            }),
        );
    const sent = typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body);
    const isTagged = request.method === 'GET' && reply.status === 200;
    const etag = `W/"${createHash('sha256').update(`${sent}`).digest('hex')}"`;
    const isFresh = isTagged && request.headers['if-none-match'] === etag;
    if (!isFresh && !isUsedUp) this.quota.remaining--;
    if (this.quota.remaining === 0) this.limitedUntil = this.quota.reset * 1000;
    if ((reply.body as { message?: string })?.message === SECONDARY)
      this.limitedUntil = now + Number(reply.headers['retry-after'] ?? 60) * 1000;
    const type = typeof reply.body === 'string' ? 'text/plain' : 'application/json';
    return new Reply(isFresh ? 304 : reply.status, isFresh ? undefined : sent, {
      date: new Date(now).toUTCString(),
      'x-ratelimit-limit': '5000',
      'x-ratelimit-remaining': String(this.quota.remaining),
      'x-ratelimit-reset': String(this.quota.reset),
      ...(isTagged && { etag }),
      ...(!isFresh && sent !== undefined && { 'content-type': `${type}; charset=utf-8` }),
      ...reply.headers,
    });
  }

  private async answer({ method, url: path, headers }: IncomingMessage, body: string) {
    if (!headers['user-agent'])
      throw new Refusal(403, 'Please make sure your request has a User-Agent header');
    if (headers.authorization?.replace(/^(bearer|token) /i, '') !== TOKEN)
      throw new Refusal(401, 'Bad credentials');
    if ((headers['x-github-api-version'] ?? '2022-11-28') !== '2022-11-28')
      throw new Refusal(400, 'Bad version');
    if (!headers.accept?.includes('application/vnd.github'))
      this.violations.push(`${path} has no media type`);
    const url = new URL(path!, this.url);
    // The links to further pages name the repository by its id.
    const asked = `${method} ${url.pathname.replace(/^\/repositories\/1\b/, `/repos/${this.repository}`)}`;
    const index = this.faults.findIndex(({ pattern }) => pattern.test(asked));
    const [fault] = index < 0 ? [] : this.faults.splice(index, 1);
    if (fault && !fault.isAfterwards) return fault.reply;
    const route = this.routes.find(({ pattern }) => pattern.test(asked));
    const found = Object.entries(route?.pattern.exec(asked)?.groups ?? {});
    const params = Object.fromEntries(found.map(([name, value]) => [name, decodeURIComponent(value)]));
    if (!route || (params.owner && `${params.owner}/${params.repo}`.toLowerCase() !== this.repository))
      throw new Refusal(404, 'Not Found');
    const query = Object.fromEntries(url.searchParams);
    const call: Call = { params, query, body: JSON.parse(body || '{}'), login: this.login, headers };
    const result = await route.handler(call);
    if (fault) return fault.reply;
    if (result instanceof Reply) return result;
    return method === 'GET' ? this.page(result, url) : new Reply(method === 'POST' ? 201 : 200, result);
  }

  private page(result: Json, url: URL) {
    const field = result?.total_count >= 0 && Object.keys(result).find((key) => Array.isArray(result[key]));
    const items = field ? result[field] : result;
    if (!Array.isArray(items)) return new Reply(200, result);
    const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), this.largestPage);
    const page = Number(url.searchParams.get('page') ?? 1);
    const last = Math.ceil(items.length / size);
    url.pathname = url.pathname.replace(`/repos/${this.repository}`, '/repositories/1');
    const links = Object.entries({
      ...(page > 1 && { prev: page - 1, first: 1 }),
      ...(page < last && { next: page + 1, last }),
    }).map(([rel, number]) => {
      url.searchParams.set('page', String(number));
      return `<${url.href}>; rel="${rel}"`;
    });
    const shown = items.slice((page - 1) * size, page * size);
    return new Reply(
      200,
      field ? { ...result, [field]: shown } : shown,
      links[0] ? { link: links.join(', ') } : {},
    );
  }
}
