import { z } from 'zod';
import { detachSignal } from '../../../activities/context';
import { cut } from '../../../protocol/text';
import { digest } from '../../../storage/digest';
import { Lock } from '../../../storage/lock';
import { GitHubError } from '../github/errors';
import { markOf, withMark } from '../github/mark';
import type { Session } from './session';
import { type Comment, commentShape, lineCommentShape, reviewShape } from './shapes';
import { outside } from './text';

const COMMENT_CHARS = 8000;
const HUNK_CHARS = 1500;
const EARLIER_COMMENTS = 5;

const ON_ISSUE = '/repos/{owner}/{repo}/issues/{issue_number}/comments';
const ON_LINES = '/repos/{owner}/{repo}/pulls/{pull_number}/comments';

/** A comment that waits for an answer. */
export const questionShape = z.object({
  /** Each kind of comment has numbers of its own, so the kind is part of it. */
  id: z.string(),
  url: z.string(),
  /** The first comment of its thread, if it is about lines of the diff. */
  thread: z.number().optional(),
});
export type Question = z.output<typeof questionShape>;

const replyMark = (id: string): string => `reply-${id}`;

/** What people with write access have said on a pull request and Tenuto has not answered, with its text for an agent. */
export async function openQuestions(session: Session, pr: number): Promise<(Question & { text: string })[]> {
  const { github } = session;
  const general = await github.all(commentShape, `GET ${ON_ISSUE}`, { issue_number: pr });
  // Before the reviews, so that a draft which is begun between the two requests is known as one.
  const onLines = await github.all(lineCommentShape, `GET ${ON_LINES}`, { pull_number: pr });
  const reviews = await github.all(reviewShape, 'GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', {
    pull_number: pr,
  });
  const marks = await session.marksIn([...general, ...onLines]);
  const said = ({ user, body }: Comment): string =>
    `${markOf(body) === undefined ? user.login : 'You'}: ${cut(session.hide(body), COMMENT_CHARS)}`;
  const questions: (Question & { text: string })[] = [];
  const isOpen = async (id: string, comment: Comment): Promise<boolean> =>
    !marks.has(replyMark(id)) && session.steers(comment);
  const add = (id: string, comment: Comment, before: string[] = [], thread?: number): void => {
    const text = outside('maintainer_comment', [`id: ${id}`, ...before, said(comment)].join('\n'));
    questions.push({ id, url: comment.html_url, thread, text });
  };

  for (const review of reviews.filter(({ state }) => state === 'CHANGES_REQUESTED' || state === 'COMMENTED'))
    if (await isOpen(`review-${review.id}`, review)) add(`review-${review.id}`, review);
  for (const comment of general)
    if (await isOpen(`comment-${comment.id}`, comment)) add(`comment-${comment.id}`, comment);

  // GitHub shows the token's owner their own drafts.
  const drafts = new Set(reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
  const threads = new Map<number, Comment[]>();
  for (const comment of onLines.filter((one) => !drafts.has(one.pull_request_review_id ?? 0))) {
    const { id, path, line, diff_hunk } = comment;
    const thread = comment.in_reply_to_id ?? id;
    const earlier = threads.get(thread) ?? [];
    if (await isOpen(`line-${id}`, comment)) {
      const before = [
        `About ${path}${line ? `:${line}` : ''}`,
        session.hide(diff_hunk).slice(-HUNK_CHARS).toWellFormed(),
      ];
      for (const one of earlier.slice(-EARLIER_COMMENTS))
        if ((await session.steers(one)) || (await session.marksIn([one])).size > 0)
          before.push(`Earlier, ${said(one)}`);
      add(`line-${id}`, comment, before, thread);
    }
    earlier.push(comment);
    threads.set(thread, earlier);
  }
  return questions;
}

/** Posts a comment on an issue or a pull request, unless one with this mark is there. `body` must be fit to publish. */
export function commentOnce(session: Session, number: number, mark: string, body: string): Promise<string> {
  return postOnce(session, ON_ISSUE, ON_ISSUE, { issue_number: number }, mark, body);
}

export async function replyOnce(
  session: Session,
  pr: number,
  { id, url, thread }: Question,
  body: string,
): Promise<void> {
  const mark = replyMark(id);
  if (thread !== undefined) {
    try {
      await postOnce(session, ON_LINES, `${ON_LINES}/${thread}/replies`, { pull_number: pr }, mark, body);
      return;
    } catch (error) {
      // The thread was deleted, or the token's owner has a review in draft. GitHub then takes no reply.
      if (!(error instanceof GitHubError) || (error.status !== 404 && error.status !== 422)) throw error;
    }
  }
  await commentOnce(session, pr, mark, `In reply to ${url}\n\n${body}`);
}

/** Returns the comment's URL. */
function postOnce(
  session: Session,
  list: string,
  post: string,
  params: Record<string, number>,
  mark: string,
  body: string,
): Promise<string> {
  return oneAtATime(session, mark, async () => {
    const { github } = session;
    for (const comment of await github.all(commentShape, `GET ${list}`, params))
      if (markOf(comment.body) === mark && (await session.marksIn([comment])).size > 0)
        return comment.html_url;
    return (await github.request(commentShape, `POST ${post}`, { ...params, body: withMark(body, mark) }))
      .html_url;
  });
}

/** So that two runs cannot both look, find nothing, and write. */
export function oneAtATime<T>({ activity, name }: Session, key: string, work: () => Promise<T>): Promise<T> {
  // A few files serve all keys, so that they do not pile up.
  const file = `${activity.home.path}/locks/github-${digest(`${name} ${key}`, 1)}`;
  return Lock.during(file, work, detachSignal());
}
