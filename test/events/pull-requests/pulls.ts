import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { checkedBody, listed, Refusal, Reply } from '../github/reply';
import type { GitHubStandIn } from '../github/stand-in';
import type { GitHost } from './git-host';

const REPO = '/repos/:owner/:repo';

type Pull = {
  number: number;
  state: string;
  body?: string | null;
  html_url: string;
  merged_at: string | null;
  mergeable: boolean;
  head: { ref: string; label: string; sha?: string };
  base: { ref: string };
};
type Comment = { id: number; number: number; body: string; in_reply_to_id?: number };
type CheckRun = {
  id: number;
  head_sha: string;
  name: string;
  log?: string;
  annotations: object[];
  status: string;
  app: object;
  output: object;
};
type Status = {
  id: number;
  sha: string;
  context: string;
  state: string;
  description: string | null;
  target_url: null;
};

/** The stand-in's pull requests, reviews and checks. Its methods are what people and CI do on the site. */
export class Pulls {
  readonly all: Pull[] = [];
  readonly reviews: Comment[] = [];
  readonly comments: Comment[] = [];
  readonly checkRuns: CheckRun[] = [];
  readonly statuses: Status[] = [];
  /** Set it to have a pull request show an old head, as GitHub does just after a push. */
  staleHead?: string;
  /** Called once GitHub has taken a request to write, and before it replies. */
  afterWrite: () => unknown = () => undefined;

  /** Logs lie on another host, which must not get the token. */
  private readonly logs = createServer(({ url, headers }, response) => {
    if (headers.authorization) this.github.violations.push('the token was sent to the host of the logs');
    response.writeHead(200, { 'content-type': 'text/plain' }).end(this.checkRun(url!.slice(1)).log);
  });

  private constructor(
    private readonly github: GitHubStandIn,
    private readonly host: GitHost,
  ) {
    const written = async (result: unknown) => (await this.afterWrite(), result);
    github.route(`GET ${REPO}`, () => ({ ...github.repo(), clone_url: host.url }));
    github.route(`GET ${REPO}/pulls`, ({ query }) => {
      const fitting = this.all
        .map(({ number }) => this.get(number))
        .filter(
          ({ state, head }) =>
            [state, 'all'].includes(query.state ?? 'open') && head.label === (query.head ?? head.label),
        );
      return listed(fitting, query, 'desc');
    });
    github.route(`GET ${REPO}/pulls/:number`, ({ params }) => this.get(params.number!));
    github.route(`POST ${REPO}/pulls`, ({ body, login }) => written(this.open(login, body)));
    github.route(`GET ${REPO}/pulls/:number/reviews`, ({ params }) => this.on(this.reviews, params.number!));
    github.route(`GET ${REPO}/pulls/:number/comments`, ({ params }) =>
      this.on(this.comments, params.number!),
    );
    github.route(`POST ${REPO}/pulls/:number/comments/:id/replies`, ({ params, body, login }) => {
      const first = this.comments.find(({ id }) => id === Number(params.id));
      if (!first) throw new Refusal(404, 'Not Found');
      if (first.in_reply_to_id) throw new Refusal(422, 'Replies to replies are not supported');
      return written(
        this.comment(Number(params.number), login, checkedBody(body.body), { in_reply_to_id: first.id }),
      );
    });
    github.route(`GET ${REPO}/commits/:ref/check-runs`, ({ params }) => {
      const runs = this.checkRuns.filter(({ head_sha }) => head_sha === params.ref);
      const latest = [...new Map(runs.map(({ log, annotations, ...run }) => [run.name, run])).values()];
      return { total_count: latest.length, check_runs: latest };
    });
    github.route(`GET ${REPO}/commits/:ref/statuses`, ({ params }) =>
      this.statuses.filter(({ sha }) => sha === params.ref).reverse(),
    );
    github.route(
      `GET ${REPO}/check-runs/:id/annotations`,
      ({ params }) => this.checkRun(params.id!).annotations,
    );
    github.route(`GET ${REPO}/actions/jobs/:id/logs`, ({ params }) => {
      if (this.checkRun(params.id!).log === undefined) throw new Refusal(410, 'Gone');
      const { port } = this.logs.address() as AddressInfo;
      return new Reply(302, undefined, { location: `http://127.0.0.1:${port}/${params.id}` });
    });
  }

  static async start(github: GitHubStandIn, host: GitHost) {
    const pulls = new Pulls(github, host);
    await once(pulls.logs.listen(0, '127.0.0.1'), 'listening');
    return pulls;
  }

  async stop() {
    this.logs.closeAllConnections();
    await once(this.logs.close(), 'close');
  }

  get(number: number | string) {
    const pull = this.all.find((one) => one.number === Number(number));
    if (!pull) throw new Refusal(404, 'Not Found');
    if (pull.state === 'open') pull.head.sha = this.staleHead ?? this.host.tip(pull.head.ref);
    return pull;
  }

  open(
    login: string,
    { title, body, head, base }: { title: string; body?: string; head: string; base: string },
  ) {
    if (!title || title.length > 256 || !this.host.tip(head) || !this.host.tip(base))
      throw new Refusal(422, 'Validation Failed');
    if (this.all.some((pull) => pull.state === 'open' && pull.head.ref === head))
      throw new Refusal(422, `A pull request already exists for acme:${head}.`);
    if (!this.host.git('rev-list', `${base}..${head}`))
      throw new Refusal(422, `No commits between ${base} and ${head}`);
    const issue = this.github.issues.open(login, {
      title,
      body: body && checkedBody(body),
      pull_request: {},
    });
    this.all.push({
      ...issue,
      merged_at: null,
      mergeable: true,
      head: { ref: head, label: `acme:${head}` },
      base: { ref: base },
    });
    return this.get(issue.number);
  }

  close(number: number, { isMerged = false } = {}) {
    Object.assign(this.get(number), { state: 'closed', merged_at: isMerged ? this.github.now() : null });
  }

  review(number: number, login: string, state: string, body = '') {
    const review = { ...this.made(number, login, body, 'pullrequestreview-'), state };
    this.reviews.push(review);
    return review;
  }

  /** On a line of the diff. Each belongs to a review, which GitHub makes if none is given. */
  comment(
    number: number,
    login: string,
    body: string,
    fields: { in_reply_to_id?: number; pull_request_review_id?: number } = {},
  ) {
    const comment = {
      ...this.made(number, login, body, 'discussion_r'),
      ...{ path: 'price.txt', line: 1, diff_hunk: '@@ -0,0 +1 @@' },
      pull_request_review_id: fields.pull_request_review_id ?? this.review(number, login, 'COMMENTED').id,
      ...fields,
    };
    this.comments.push(comment);
    return comment;
  }

  /** A job of GitHub Actions. With no conclusion, it is still running. */
  check(
    head_sha: string,
    name: string,
    conclusion: string | null,
    { log, annotations = [] }: { log?: string; annotations?: object[] } = {},
  ) {
    this.checkRuns.push({
      ...{ id: this.github.nextId(), head_sha, name, conclusion, log, annotations },
      status: conclusion ? 'completed' : 'in_progress',
      app: { slug: 'github-actions' },
      output: { title: null, summary: null, text: null, annotations_count: annotations.length },
    });
  }

  status(sha: string, context: string, state: string, description: string | null = null) {
    this.statuses.push({ id: this.github.nextId(), sha, context, state, description, target_url: null });
  }

  private checkRun(id: string) {
    return this.checkRuns.find((run) => run.id === Number(id))!;
  }

  private on(items: Comment[], number: string) {
    return items.filter((item) => item.number === this.get(number).number);
  }

  private made(number: number, login: string, body: string, anchor: string) {
    const id = this.github.nextId();
    const html_url = `${this.get(number).html_url}#${anchor}${id}`;
    return {
      id,
      number,
      body,
      html_url,
      user: this.github.user(login),
      created_at: this.github.now(),
      updated_at: this.github.now(),
    };
  }
}
