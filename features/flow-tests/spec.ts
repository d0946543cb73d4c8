import { z } from 'zod';
import type { Value } from '../../dsl';
import { FALLBACKS } from '../../dsl/compiled-flow';
import { FRONT_MATTER_KEYS } from '../../dsl/source/front-matter';
import { isObject } from '../../interpreter/values';
import { strictMap, suggest } from '../../project/suggestions';
import { KeyProblems } from './problem';

/** Front matter that belongs to the flow text below it. */
const FLOW_KEYS = FRONT_MATTER_KEYS.filter((key) => key !== 'params');

/** A key with nothing after it is an empty map. */
function mapOf<Entry extends z.ZodType>(entry: Entry): z.ZodType<Map<string, z.output<Entry>>> {
  return z
    .record(z.string(), entry, 'must be a map')
    .nullish()
    .transform((record) => new Map(Object.entries(record ?? {})));
}

function oneOf<const Word extends string>(...words: Word[]): z.ZodType<Word> {
  return z.enum(words, {
    error: ({ input }) => `cannot be \`${String(input)}\`${suggest(String(input), words)}`,
  });
}

const value = z.custom<Value>();
const flag = z.boolean('must be true or false');
const text = z.union([z.string(), z.number().transform(String)], 'must be text');
const texts = z.union([text.transform((one) => [one]), z.array(text)], 'must be text, or a list of texts');

const DIRECTIVES = {
  $output: value.optional(),
  $fail: text.optional(),
  $retry: text.optional(),
  $timeout: z.literal(true, 'must be true').optional(),
};

/** What one call of a step gives. */
export type Mock = z.output<z.ZodObject<typeof DIRECTIVES>>;

function withDirectives(written: Value): Value {
  const hasDirective = isObject(written) && Object.keys(written).some((key) => key.startsWith('$'));
  return hasDirective ? written : { $output: written };
}

function checkTogether(directives: object, context: z.RefinementCtx): void {
  const keys = Object.keys(directives);
  if (keys.length > 1 && !keys.every((key) => key === '$fail' || key === '$output'))
    context.addIssue(`${keys.map((key) => `\`${key}\``).join(' and ')} cannot go together`);
}

const call = z.preprocess(withDirectives, strictMap(DIRECTIVES).superRefine(checkTogether));

const calls = z.preprocess(
  withDirectives,
  strictMap({ ...DIRECTIVES, $calls: z.array(call, 'must be a list').min(1, 'must not be empty').optional() })
    .superRefine(checkTogether)
    .transform(({ $calls, ...only }): Mock[] => $calls ?? [only]),
);

const answers = calls.refine(
  (mocks) => mocks.every(({ $output, $fail }) => typeof $output === 'boolean' || $fail !== undefined),
  'must be true or false',
);

export const STATUSES = ['completed', 'failed', 'rejected'] as const;

const EXPECTATIONS = strictMap({
  status: oneOf(...STATUSES).default('completed'),
  path: z.array(text, 'must be a list of step names').optional(),
  vars: mapOf(value),
  prompts: mapOf(texts),
  conversations: mapOf(texts),
  winners: z.array(z.int('must be the number of a branch'), 'must be a list of numbers').optional(),
  output: value.optional(),
  error: texts.optional(),
});

const SPEC = strictMap({
  flow: z.string('must be the path of a flow').optional(),
  params: mapOf(value.refine((given) => !isObject(given), 'must be a value; put JSON in quotes')),
  event: z.record(z.string(), value, 'must be a map').optional(),
  mocks: mapOf(calls),
  conditions: mapOf(answers),
  available: mapOf(flag),
  unattended: flag.optional(),
  fallback: oneOf(...FALLBACKS).optional(),
  expect: EXPECTATIONS.optional(),
});

/** The keys that a test has at its top, under `expect`, and in a mock. */
export const SPEC_KEYS = {
  top: Object.keys(SPEC.shape),
  expect: Object.keys(EXPECTATIONS.shape),
  mock: [...Object.keys(DIRECTIVES), '$calls'],
};

/** A flow test's front matter. */
export type Spec = z.output<typeof SPEC>;
export type Expectations = z.output<typeof EXPECTATIONS>;

export function parseSpec(frontMatter: Record<string, unknown>): Spec {
  const own = Object.entries(frontMatter).filter(([key]) => !FLOW_KEYS.includes(key));
  const { data, error } = SPEC.safeParse(Object.fromEntries(own));
  if (!error) return data;
  const problems = error.issues.flatMap((issue) =>
    issue.message.split('\n').map((line, index) => ({
      path: [
        ...issue.path.map(String),
        ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(index, index + 1) : []),
      ],
      message: `${issue.path.join('.') || 'front matter'}: ${line}`,
    })),
  );
  throw new KeyProblems(problems);
}
