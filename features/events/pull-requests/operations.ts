import { z } from 'zod';
import { parseDuration } from '../../../dsl/duration';
import { digest } from '../../../storage/digest';
import { type FeatureOperation, workerOperation } from '../../operation';
import { commentOnce, replyOnce } from './comments';
import { commitChanges, openPull, pullBranch, pushBranch, tidyBranch } from './deliver';
import { follow, newsShape } from './follow';
import { numberOf, prepareBranch, readIssue } from './issue';
import { Session } from './session';

const reference = z.union([z.string(), z.number()]);
const text = z.union([z.string(), z.number().transform(String)]);
const base = text.default('');
const duration = text
  .transform((given) => parseDuration(given))
  .pipe(z.number({ error: 'must be a duration, such as 12h or 14d' }));

function githubOperation<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (session: Session, given: z.output<z.ZodObject<Shape>>) => Promise<unknown>,
): FeatureOperation {
  return workerOperation(shape, async (activity, given) => {
    const session = await Session.open(activity);
    return session.patiently(() => run(session, given));
  });
}

/** It may wait for hours in a person's own checkout, and what they edit meanwhile is not its work. */
function changingNoFiles(operation: FeatureOperation): FeatureOperation {
  return { ...operation, changesNoFiles: true };
}

export const PULL_REQUEST_OPERATIONS = {
  'github-issue': changingNoFiles(
    githubOperation({ issue: reference }, (session, { issue }) => readIssue(session, issue)),
  ),
  'github-branch': changingNoFiles(
    githubOperation(
      // `limit` is only checked, so that a wrong one is found before the work and not after it.
      { issue: reference, base, limit: duration.optional() },
      (session, given) => prepareBranch(session, numberOf(given.issue, session.name), given.base),
    ),
  ),
  'github-pull': githubOperation({ base }, (session, given) => pullBranch(session, given.base)),
  'github-commit': githubOperation({ message: text, base }, (session, given) =>
    commitChanges(session, given.base, given.message),
  ),
  'github-push': githubOperation(
    { message: text.default(''), base, pr: reference.optional() },
    (session, { pr, ...given }) =>
      pushBranch(session, { ...given, pr: pr ? numberOf(pr, session.name) : undefined }),
  ),
  'github-open': githubOperation(
    { title: text, body: text.default(''), base, closes: reference.optional() },
    (session, { closes, ...given }) =>
      openPull(session, { ...given, closes: closes ? numberOf(closes, session.name) : undefined }),
  ),
  'github-follow': changingNoFiles(
    workerOperation(
      {
        pr: reference,
        limit: duration.prefault('14d'),
        after: z.union([z.literal(''), newsShape]).default(''),
      },
      async (activity, { pr, limit, after }) => {
        const session = await Session.open(activity);
        return follow(session, numberOf(pr, session.name), limit, after ? after.memory : undefined);
      },
    ),
  ),
  'github-reply': changingNoFiles(
    githubOperation(
      {
        news: newsShape,
        replies: z.array(z.object({ id: text, text })).default([]),
        otherwise: text,
        commit: text.default(''),
      },
      async (session, { news, replies, otherwise, commit }) => {
        const outcome = commit ? `Changed in ${commit}.` : 'No code was changed.';
        for (const question of news.questions) {
          const words = replies.find(({ id }) => id === question.id)?.text || otherwise;
          await replyOnce(
            session,
            news.pr,
            question,
            `${session.publish(words)}\n\n${session.publish(outcome)}`,
          );
        }
        return {
          ...news,
          task: '',
          memory: { ...news.memory, answered: news.questions.map(({ id }) => id) },
        };
      },
    ),
  ),
  'github-comment': changingNoFiles(
    githubOperation({ on: reference, text, key: text.optional() }, (session, given) => {
      const { run, step } = session.activity.context;
      const mark = `comment-${digest(given.key ?? `${run} ${step} ${given.text}`, 16)}`;
      return commentOnce(session, numberOf(given.on, session.name), mark, session.publish(given.text));
    }),
  ),
  'github-tidy': workerOperation({ branch: text }, (activity, { branch }) => tidyBranch(activity, branch)),
} satisfies Record<string, FeatureOperation>;
