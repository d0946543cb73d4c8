import { z } from 'zod';
import type { GitHub } from '../client';
import { unlessMissing } from '../errors';
import type { Issue } from '../shapes';

// The REST API does not tell when a text was edited.
const FIELDS = `lastEditedAt editor { login }
  timelineItems(last: 1, itemTypes: RENAMED_TITLE_EVENT) { nodes { ... on RenamedTitleEvent { createdAt actor { login } } } }`;
const QUERY = `query($owner: String!, $repo: String!, $number: Int!) { repository(owner: $owner, name: $repo) {
  issueOrPullRequest(number: $number) { ... on Issue { ${FIELDS} } ... on PullRequest { ${FIELDS} } } } }`;

const person = z.object({ login: z.string() }).nullable();
const editsShape = z.object({
  repository: z.object({
    issueOrPullRequest: z.object({
      lastEditedAt: z.string().nullable(),
      editor: person,
      timelineItems: z.object({ nodes: z.array(z.object({ createdAt: z.string(), actor: person })) }),
    }),
  }),
});

/**
 * Whether an author with no write access has changed the title or the text since `at`. A poll sees them as they are
 * now, but whoever put a label on the issue vouched for them as they were.
 */
export async function isEditedSince(github: GitHub, issue: Issue, at: string): Promise<boolean> {
  const { number, user, updated_at: updatedAt } = issue;
  if (updatedAt <= at || (await github.canWrite(user.login))) return false;
  const found = await github.query(editsShape, QUERY, { number }).catch(unlessMissing);
  if (!found) return false;
  const { lastEditedAt, editor, timelineItems } = found.repository.issueOrPullRequest;
  return [{ createdAt: lastEditedAt, actor: editor }, ...timelineItems.nodes].some(
    ({ createdAt, actor }) => createdAt !== null && createdAt > at && (actor ?? user).login === user.login,
  );
}
