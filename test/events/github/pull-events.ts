import { type Json, listed } from './reply';
import type { GitHubStandIn } from './stand-in';

const REPO = '/repos/:owner/:repo';

/** Pull requests as a trigger sees them: with forks and webhooks, and with no git behind them. */
export class PullEvents {
  main = 'main-1';
  private readonly heads = new Map<number, { ref: string; sha: string; repo: { full_name: string } }>();
  private readonly reviews: Json[] = [];
  private readonly comments: Json[] = [];
  private readonly checks: Json[] = [];

  constructor(private readonly github: GitHubStandIn) {
    github.route(`GET ${REPO}/branches/main`, () => ({ commit: { sha: this.main } }));
    github.route(`GET ${REPO}/pulls`, ({ query }) => {
      const all = [...this.heads.keys()].map((number) => this.get(number));
      return listed(
        all.filter(({ state }) => [state, 'all'].includes(query.state ?? 'open')),
        query,
        'desc',
      );
    });
    github.route(`GET ${REPO}/pulls/:number`, ({ params }) => this.get(Number(params.number)));
    github.route(`GET ${REPO}/pulls/comments`, ({ query }) => listed(this.comments, query, 'asc'));
    github.route(`GET ${REPO}/pulls/:number/reviews`, ({ params }) =>
      this.reviews.filter(({ number }) => number === Number(params.number)),
    );
    github.route(`GET ${REPO}/commits/:ref/check-runs`, ({ params }) => {
      const runs = this.checks.filter(({ head_sha }) => head_sha === params.ref);
      return { total_count: runs.length, check_runs: runs };
    });
    github.issues.asPull = (number) => this.get(number);
  }

  get(number: number) {
    const { pull_request, ...issue } = this.github.issues.get(number);
    return { ...issue, draft: false, head: this.heads.get(number), base: { ref: 'main' } };
  }

  open(login: string, { isFork = false, body = '' } = {}) {
    const { number } = this.github.issues.open(login, { body, pull_request: {} });
    const repo = { full_name: isFork ? `${login}/shop` : this.github.repository };
    this.heads.set(number, { ref: `branch-${number}`, sha: `head-${number}`, repo });
    this.github.emit('pull_request', login, { action: 'opened', pull_request: this.get(number) });
    return number as number;
  }

  push(number: number, login: string, sha: string) {
    this.heads.get(number)!.sha = sha;
    this.emit('pull_request', number, login, { action: 'synchronize' });
  }

  /** The API gives its state in capitals, and the webhook does not. */
  review(number: number, login: string, state: string, body = '') {
    const review = { ...this.said(number, login, body), number, state, submitted_at: this.github.now() };
    this.reviews.push({ ...review, state: state.toUpperCase() });
    this.emit('pull_request_review', number, login, { action: 'submitted', review });
  }

  commentOnLine(number: number, login: string, body: string) {
    const pull_request_url = `${this.github.url}/repos/${this.github.repository}/pulls/${number}`;
    const comment = { ...this.said(number, login, body), path: 'a.txt', line: 3, pull_request_url };
    this.comments.push(comment);
    this.review(number, login, 'commented');
    this.emit('pull_request_review_comment', number, login, { action: 'created', comment });
  }

  check(head_sha: string, name: string, conclusion: string) {
    const { github } = this;
    const check_run = {
      id: github.nextId(),
      head_sha,
      name,
      conclusion,
      html_url: null,
      completed_at: github.now(),
    };
    this.checks.push(check_run);
    github.emit('check_run', 'github-actions[bot]', { action: 'completed', check_run });
  }

  private said(number: number, login: string, body: string) {
    const [id, now] = [this.github.nextId(), this.github.now()];
    const html_url = `${this.get(number).html_url}#discussion_r${id}`;
    return { id, body, html_url, user: this.github.user(login), created_at: now, updated_at: now };
  }

  private emit(name: string, number: number, login: string, payload: object) {
    this.github.issues.get(number).updated_at = this.github.now();
    this.github.emit(name, login, { ...payload, pull_request: this.get(number) });
  }
}
