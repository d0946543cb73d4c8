import { z } from 'zod';
import { parseDuration } from '../../../dsl';
import { parseDollars } from '../../../dsl/dollars';
import { roleSchema } from '../../../project/settings/types';
import { strictMap } from '../../../project/suggestions';

// A plan as people write it. Every scalar arrives as text, so that the id `1.10` and the command `true` stay so.

export const PLAN_VERSION = 1;
const MAX_TASKS = 500;

/** It becomes a part of a branch's name. */
export const NAME = /^(?!.*(\.\.|\.$|\.lock$))[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,59}$/u;

const text = z
  .string({ error: ({ input }) => (input === undefined ? 'is missing' : 'must be text; put it in quotes') })
  .trim();
const texts = z
  .preprocess((one) => (Array.isArray(one) ? (one as unknown[]) : [one]), z.array(text))
  .default([]);
const flag = z.stringbool('must be true or false').default(false);
const duration = text.transform(parseDuration).pipe(z.number('must be a duration, such as 90s or 10m'));

function wholeNumber(least: number, most: number): z.ZodType<number> {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.coerce.number(error).int(error).min(least, error).max(most, error);
}

function listOf<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item, { error: ({ input }) => (input === undefined ? 'is missing' : 'must be a list') });
}

const task = strictMap({
  id: text.regex(NAME, 'must be up to 60 letters, digits, dots, hyphens and underscores'),
  title: text.optional(),
  prompt: text.optional(),
  description: text.optional(),
  prompt_file: text.optional(),
  depends_on: texts,
  role: text.default('builder'),
  model: text.optional(),
  effort: roleSchema.shape.effort,
  reason: text.optional(),
  criteria: texts,
  verify: texts,
  files: texts,
}).refine(
  ({ prompt, description, prompt_file: file }) => [prompt, description, file].filter(Boolean).length === 1,
  'needs one of `prompt`, `description` and `prompt_file`',
);

const decision = strictMap({
  question: text,
  options: texts,
  answer: text.optional(),
  affects: texts,
}).refine(
  ({ options, answer }) => answer || options.length > 0,
  'needs an `answer`, or `options` to choose from',
);

export const planSchema = strictMap({
  version: text.optional(),
  goal: text.default(''),
  base: text.optional(),
  parallel: wholeNumber(1, 64).default(8),
  max_fixes: wholeNumber(0, 20).default(2),
  cooldown: duration.default(0),
  budget: text.transform(parseDollars).pipe(z.number('must be an amount above 0, such as $50')).optional(),
  setup: text.optional(),
  verify: texts,
  timeout: duration.refine((ms) => ms > 0, 'must be above 0').default(30 * 60_000),
  protected: texts,
  push: flag,
  merge: flag,
  roles: z.record(z.string(), strictMap(roleSchema.shape), 'must be a map').default({}),
  decisions: listOf(decision).default([]),
  phases: listOf(strictMap({ name: text.optional(), tasks: listOf(task) })).optional(),
  tasks: listOf(task).optional(),
}).superRefine(({ phases, tasks }, context) => {
  const count = (tasks ?? phases?.flatMap((phase) => phase.tasks) ?? []).length;
  if (phases && tasks) context.addIssue('has both `phases` and `tasks`; move the tasks into a phase');
  else if (count === 0) context.addIssue('has no tasks');
  else if (count > MAX_TASKS) context.addIssue(`has ${count} tasks, and the limit is ${MAX_TASKS}`);
});

export type WrittenPlan = z.output<typeof planSchema>;

export type WrittenTask = z.output<typeof task>;
