import { type Json, checkedBody, listed, Refusal } from './reply';
import type { GitHubStandIn } from './stand-in';

const REPO = '/repos/:owner/:repo';

/** The stand-in's issues, labels and comments. Its methods are what people do on the site. */
export class Issues {
  readonly all: Json[] = [];
  readonly comments: Json[] = [];
  readonly events: Json[] = [];
  /** Gives a pull request in full, for its webhooks. */
  asPull = (number: number) => this.get(number);
  private readonly edits = new Map<number, object>();

  constructor(private readonly github: GitHubStandIn) {
    github.route('POST /graphql', ({ body: { variables } }) => {
      const never = { lastEditedAt: null, editor: null, timelineItems: { nodes: [] } };
      return {
        data: { repository: { issueOrPullRequest: { ...never, ...this.edits.get(variables.number) } } },
      };
    });
    github.route(`GET ${REPO}/issues`, ({ query }) => {
      const fitting = this.all.filter(({ state }) => [state, 'all'].includes(query.state ?? 'open'));
      return listed(fitting, query, 'desc');
    });
    github.route(`GET ${REPO}/issues/:number`, ({ params }) => this.get(params.number!));
    github.route(`GET ${REPO}/issues/events`, () =>
      this.events.toReversed().map(({ number, ...event }) => ({ ...event, issue: this.get(number) })),
    );
    github.route(`GET ${REPO}/issues/:number/events`, ({ params }) =>
      this.events.filter(({ number }) => number === this.get(params.number!).number),
    );
    github.route(`GET ${REPO}/issues/comments`, ({ query }) =>
      listed(this.comments, { ...query, ...(!query.sort && { direction: 'asc' }) }, 'asc'),
    );
    github.route(`GET ${REPO}/issues/:number/comments`, ({ params, query: { since = '' } }) =>
      listed(this.commentsOn(Number(params.number)), { since }, 'asc'),
    );
    github.route(`POST ${REPO}/issues/:number/comments`, ({ params, body, login }) =>
      this.comment(Number(params.number), login, checkedBody(body.body)),
    );
    github.route(`PATCH ${REPO}/issues/comments/:id`, ({ params, body }) =>
      this.editComment(Number(params.id), checkedBody(body.body)),
    );
    github.route(`POST ${REPO}/issues/:number/labels`, ({ params, body, login }) => {
      for (const name of body.labels) this.label(Number(params.number), login, name);
      return this.get(params.number!).labels;
    });
  }

  get(number: number | string) {
    const issue = this.all[Number(number) - 1];
    if (!issue) throw new Refusal(404, 'Not Found');
    return issue;
  }

  commentsOn(number: number) {
    return this.comments.filter(({ issue_url }) => issue_url === this.get(number).url);
  }

  /** Pull requests take their numbers from here too: give those `pull_request: {}`. */
  open(login: string, fields: { title?: string; body?: string | null; pull_request?: object } = {}) {
    const { github } = this;
    const number = this.all.length + 1;
    const issue: Json = {
      ...this.made(login),
      number,
      title: `Issue ${number}`,
      body: null,
      state: 'open',
      labels: [],
      url: `${github.url}/repos/${github.repository}/issues/${number}`,
      html_url: `${github.repo().html_url}/${fields.pull_request ? 'pull' : 'issues'}/${number}`,
      ...fields,
    };
    this.all.push(issue);
    if (!issue.pull_request) github.emit('issues', login, { action: 'opened', issue });
    return issue;
  }

  label(number: number, login: string, name: string) {
    const { labels } = this.get(number);
    if (labels.some((label: Json) => label.name === name)) return;
    this.change(number, login, 'labeled', { labels: [...labels, { name }] }, { label: { name } });
  }

  unlabel(number: number, login: string, name: string) {
    const labels = this.get(number).labels.filter((label: Json) => label.name !== name);
    this.change(number, login, 'unlabeled', { labels }, { label: { name } });
  }

  edit(number: number, login: string, fields: { title: string } | { body: string }) {
    const [at, editor] = [this.github.now(), { login }];
    Object.assign(this.get(number), fields, { updated_at: at });
    const renamed = { timelineItems: { nodes: [{ createdAt: at, actor: editor }] } };
    this.edits.set(number, {
      ...this.edits.get(number),
      ...('body' in fields ? { lastEditedAt: at, editor } : renamed),
    });
  }

  close(number: number, login: string) {
    this.change(number, login, 'closed', { state: 'closed' });
  }

  reopen(number: number, login: string) {
    this.change(number, login, 'reopened', { state: 'open' });
  }

  comment(number: number, login: string, body: string) {
    const issue = this.get(number);
    const made = this.made(login);
    const comment = {
      ...made,
      body,
      issue_url: issue.url,
      html_url: `${issue.html_url}#issuecomment-${made.id}`,
    };
    this.comments.push(comment);
    issue.updated_at = made.created_at;
    this.github.emit('issue_comment', login, { action: 'created', issue, comment });
    return comment;
  }

  editComment(id: number, body: string) {
    const comment = this.comments.find((one) => one.id === id);
    if (!comment) throw new Refusal(404, 'Not Found');
    return Object.assign(comment, { body, updated_at: this.github.now() });
  }

  private change(number: number, login: string, event: string, fields: object, more: object = {}) {
    const { id, user: actor, created_at } = this.made(login);
    const issue = Object.assign(this.get(number), fields, { updated_at: created_at });
    this.events.push({ id, number, event, actor, created_at, ...more });
    const subject = issue.pull_request ? { pull_request: this.asPull(number) } : { issue };
    this.github.emit(issue.pull_request ? 'pull_request' : 'issues', login, {
      action: event,
      ...subject,
      ...more,
    });
  }

  private made(login: string) {
    const { github } = this;
    return {
      id: github.nextId(),
      user: github.user(login),
      created_at: github.now(),
      updated_at: github.now(),
    };
  }
}
