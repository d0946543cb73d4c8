import { z } from 'zod';
import { commentShape, issueShape, labelShape, textShape, userShape } from '../shapes';

// An event in the form of its webhook. A poll builds the same form, so all that follows is the same for both.

const subjectShape = issueShape.omit({ pull_request: true });

export const pullShape = subjectShape.extend({
  draft: z.boolean().default(false),
  // A fork may have been deleted.
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
  base: z.object({ ref: z.string() }),
});

export const reviewShape = z.object({
  id: z.number(),
  body: textShape,
  state: z.string().toLowerCase(),
  html_url: z.string(),
  user: userShape,
  /** Absent while it is a draft. */
  submitted_at: z.string().nullish(),
});

export const lineCommentShape = commentShape.extend({
  path: z.string().optional(),
  line: z.number().nullish(),
  diff_hunk: z.string().optional(),
});

export const checkShape = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: textShape,
  head_sha: z.string(),
  html_url: textShape,
  completed_at: z.string().nullish(),
  output: z.object({ title: textShape, summary: textShape }).default({ title: '', summary: '' }),
});

export const payloadShape = z.object({
  sender: userShape.optional(),
  issue: issueShape.optional(),
  pull_request: pullShape.optional(),
  label: labelShape.optional(),
  comment: lineCommentShape.optional(),
  review: reviewShape.optional(),
  check_run: checkShape.optional(),
});

export type Pull = z.output<typeof pullShape>;
export type Payload = z.output<typeof payloadShape>;

export function isFromFork({ head }: Pull, repository: string): boolean {
  return head.repo?.full_name.toLowerCase() !== repository.toLowerCase();
}
