import { z } from 'zod';
import { textShape as text, userShape } from '../github/shapes';

// The parts of GitHub's replies that are read here.

export const repositoryShape = z.object({
  default_branch: z.string(),
  clone_url: z.string().optional(),
  archived: z.boolean().optional(),
  permissions: z.object({ push: z.boolean().optional() }).optional(),
});

export const pullShape = z.object({
  number: z.number(),
  state: z.string(),
  html_url: text,
  merged_at: z.string().nullish(),
  /** Only in the reply about one pull request, and null until GitHub has tried the merge. */
  mergeable: z.boolean().nullish(),
  head: z.object({ ref: z.string(), sha: z.string() }),
  base: z.object({ ref: z.string() }),
});
export type Pull = z.output<typeof pullShape>;

/** What a comment and a review have in common. */
export const commentShape = z.object({
  id: z.number(),
  user: userShape,
  body: text,
  html_url: text,
  created_at: text,
  /** A review has this instead. */
  submitted_at: text,
});
export type Comment = z.output<typeof commentShape>;

export const reviewShape = commentShape.extend({ state: z.string() });

export const lineCommentShape = commentShape.extend({
  pull_request_review_id: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
  path: text,
  line: z.number().nullish(),
  diff_hunk: text,
});

export const checkRunShape = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: text,
  html_url: text,
  app: z.object({ slug: z.string().optional() }).nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
  output: z.object({ title: text, summary: text, text, annotations_count: z.number().optional() }).nullish(),
});
export type CheckRun = z.output<typeof checkRunShape>;

export const statusShape = z.object({
  context: z.string(),
  state: z.string(),
  description: text,
  target_url: text,
});

export const annotationShape = z.object({
  path: text,
  start_line: z.number().nullish(),
  annotation_level: text,
  message: text,
});
