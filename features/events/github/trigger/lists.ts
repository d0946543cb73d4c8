import { z } from 'zod';
import type { GitHubEvent } from '../../../../dsl/triggers/trigger';
import type { GitHub } from '../client';
import { commentShape, issueShape, labelShape, userShape } from '../shapes';
import { isEditedSince } from './edits';
import { checkShape, lineCommentShape, type Payload, type Pull, pullShape, reviewShape } from './payload';

// Where a poll finds each kind of event. GitHub's own list of events is no help: it is late by hours, and holds only 300.

const REPO = 'GET /repos/{owner}/{repo}';
const NEWEST_FIRST = { sort: 'created', direction: 'desc' };
/** A list is only nearly in order: a transferred issue brings its old dates. */
const OLD_IN_A_ROW = 100;

const changeShape = z.object({
  id: z.number(),
  event: z.string(),
  actor: userShape,
  label: labelShape.optional(),
  issue: issueShape.nullish(),
  created_at: z.string(),
});

export interface Look {
  github: GitHub;
  action: string;
  /** What is older than this time has been dealt with. */
  floor: number;
  /** The keys that the poll before this one listed. */
  seen: Set<string>;
}

export interface Listed {
  key: string;
  at: string;
  /** It may take requests, so it is called only once for each key. */
  payload(): Payload | undefined | Promise<Payload | undefined>;
}

type List = (look: Look) => AsyncGenerator<Listed>;

export const LISTS: Record<GitHubEvent, List> = {
  'issues.opened': openedIssues,
  'issues.labeled': issueChanges,
  'issues.unlabeled': issueChanges,
  'issues.closed': issueChanges,
  'issues.reopened': issueChanges,
  'issue_comment.created': issueComments,
  'pull_request.opened': openedPulls,
  'pull_request.synchronize': movedPulls,
  'pull_request.ready_for_review': pullChanges,
  'pull_request.labeled': pullChanges,
  'pull_request.unlabeled': pullChanges,
  'pull_request.closed': pullChanges,
  'pull_request.reopened': pullChanges,
  'pull_request_review.submitted': reviews,
  'pull_request_review_comment.created': lineComments,
  'check_run.completed': checks,
};

async function* openedIssues({ github, floor }: Look): AsyncGenerator<Listed> {
  const issues = github.each(issueShape, `${REPO}/issues`, { state: 'all', ...NEWEST_FIRST });
  for await (const issue of since(floor, 'created_at', issues))
    if (!issue.pull_request)
      yield { key: `${issue.number}`, at: issue.created_at, payload: () => ({ sender: issue.user, issue }) };
}

async function* openedPulls({ github, floor }: Look): AsyncGenerator<Listed> {
  const pulls = github.each(pullShape, `${REPO}/pulls`, { state: 'all', ...NEWEST_FIRST });
  for await (const pull of since(floor, 'created_at', pulls))
    yield {
      key: `${pull.number}`,
      at: pull.created_at,
      payload: () => ({ sender: pull.user, pull_request: pull }),
    };
}

function issueChanges(look: Look): AsyncGenerator<Listed> {
  return changes(look, false);
}

function pullChanges(look: Look): AsyncGenerator<Listed> {
  return changes(look, true);
}

async function* changes({ github, action, floor }: Look, ofPulls: boolean): AsyncGenerator<Listed> {
  for await (const change of since(floor, 'created_at', github.each(changeShape, `${REPO}/issues/events`))) {
    const { id, event, actor: sender, label, issue, created_at: at } = change;
    if (event !== action || !issue || Boolean(issue.pull_request) !== ofPulls) continue;
    const payload = async (): Promise<Payload | undefined> => {
      if (await isEditedSince(github, issue, at)) return undefined;
      return {
        sender,
        label,
        ...(ofPulls ? { pull_request: await pullOf(github, issue.number) } : { issue }),
      };
    };
    yield { key: `${id}`, at, payload };
  }
}

async function* issueComments({ github, floor }: Look): AsyncGenerator<Listed> {
  const shape = commentShape.extend({ issue_url: z.string() });
  const comments = github.each(shape, `${REPO}/issues/comments`, NEWEST_FIRST);
  for await (const { issue_url: url, ...comment } of since(floor, 'created_at', comments)) {
    const payload = async (): Promise<Payload | undefined> => {
      const issue = await github.request(issueShape, `${REPO}/issues/{number}`, { number: numberIn(url) });
      if (await isEditedSince(github, issue, comment.created_at)) return undefined;
      return { sender: comment.user, comment, issue };
    };
    yield { key: `${comment.id}`, at: comment.created_at, payload };
  }
}

/** A comment that was drafted in a review appears only with the review, but keeps the date of its draft. */
async function* lineComments({ github, floor }: Look): AsyncGenerator<Listed> {
  const shape = lineCommentShape.extend({ pull_request_url: z.string() });
  const comments = github.each(shape, `${REPO}/pulls/comments`, { sort: 'updated', direction: 'desc' });
  for await (const { pull_request_url: url, ...comment } of since(floor, 'updated_at', comments)) {
    const payload = async (): Promise<Payload> => ({
      sender: comment.user,
      comment,
      pull_request: await pullOf(github, numberIn(url)),
    });
    yield { key: `${comment.id}`, at: comment.created_at, payload };
  }
}

async function* reviews({ github, floor }: Look): AsyncGenerator<Listed> {
  const pulls = github.each(pullShape, `${REPO}/pulls`, { state: 'all', sort: 'updated', direction: 'desc' });
  for await (const pull of since(floor, 'updated_at', pulls)) {
    for await (const review of github.each(reviewShape, `${REPO}/pulls/{number}/reviews`, {
      number: pull.number,
    })) {
      const at = review.submitted_at;
      if (at && Date.parse(at) >= floor)
        yield {
          key: `${review.id}`,
          at,
          payload: () => ({ sender: review.user, review, pull_request: pull }),
        };
    }
  }
}

/** No list has the pushes. A pull request has moved if it was seen before, with another head. */
async function* movedPulls({ github, seen }: Look): AsyncGenerator<Listed> {
  const known = new Set([...seen].map((key) => parseInt(key)));
  for (const pull of await openPulls(github)) {
    const payload = (): Payload | undefined => (known.has(pull.number) ? { pull_request: pull } : undefined);
    yield { key: `${pull.number} ${pull.head.sha}`, at: pull.updated_at, payload };
  }
}

async function* checks({ github, floor }: Look): AsyncGenerator<Listed> {
  for (const [ref, pull] of await tips(github)) {
    for await (const check of github.each(checkShape, `${REPO}/commits/{ref}/check-runs`, { ref })) {
      const at = check.completed_at;
      if (at && Date.parse(at) >= floor)
        yield { key: `${check.id} ${at}`, at, payload: () => ({ check_run: check, pull_request: pull }) };
    }
  }
}

/** The commits whose checks count: the newest of the default branch, and of each open pull request. */
export async function tips(github: GitHub): Promise<Map<string, Pull | undefined>> {
  const { default_branch: branch } = await github.request(z.object({ default_branch: z.string() }), REPO);
  const shape = z.object({ commit: z.object({ sha: z.string() }) });
  const { commit } = await github.request(shape, `${REPO}/branches/{branch}`, { branch });
  // Anyone can open a pull request with another's commit, so the oldest one has it.
  const heads = new Map<string, Pull | undefined>(
    (await openPulls(github)).map((pull) => [pull.head.sha, pull]),
  );
  return heads.set(commit.sha, undefined);
}

function openPulls(github: GitHub): Promise<Pull[]> {
  return github.all(pullShape, `${REPO}/pulls`, { state: 'open', ...NEWEST_FIRST });
}

function pullOf(github: GitHub, number: number): Promise<Pull> {
  return github.request(pullShape, `${REPO}/pulls/{number}`, { number });
}

function numberIn(url: string): number {
  return Number(url.split('/').at(-1));
}

/** The start of a list that has the newest first. With a `since` in its address, no two polls could share an ETag. */
async function* since<Field extends string, T extends Record<Field, string>>(
  floor: number,
  field: Field,
  items: AsyncGenerator<T>,
): AsyncGenerator<T> {
  let old = 0;
  for await (const item of items) {
    old = Date.parse(item[field]) < floor ? old + 1 : 0;
    if (old === 0) yield item;
    if (old === OLD_IN_A_ROW) return;
  }
}
