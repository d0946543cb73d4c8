import { z } from 'zod';

// The fields that Tenuto reads. The REST API and webhooks give them the same names.

/** GitHub gives no user for an account that was deleted, and shows it as `ghost`. */
export const userShape = z
  .object({ login: z.string(), type: z.string().default('User') })
  .nullish()
  .transform((user) => user ?? { login: 'ghost', type: 'User' });

export const textShape = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

export const labelShape = z.object({ name: z.string() });

/** A pull request is also an issue, and then has `pull_request`. */
export const issueShape = z.object({
  number: z.number(),
  title: z.string(),
  body: textShape,
  state: z.string(),
  html_url: z.string(),
  user: userShape,
  labels: z.array(labelShape).default([]),
  pull_request: z.object({}).nullish(),
  created_at: z.string(),
  updated_at: z.string(),
});

export const commentShape = z.object({
  id: z.number(),
  body: textShape,
  html_url: z.string(),
  user: userShape,
  created_at: z.string(),
  updated_at: z.string(),
});

export type User = z.output<typeof userShape>;
export type Issue = z.output<typeof issueShape>;
export type Comment = z.output<typeof commentShape>;
