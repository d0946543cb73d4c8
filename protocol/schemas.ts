import { z } from 'zod';
import type { CompiledFlow, Value } from '../dsl/compiled-flow';

const FALLBACKS = ['skip', 'notify', 'abort', 'auto-approve'] as const;

const compiledFlowSchema = z.custom<CompiledFlow>(
  (flow) => z.object({ version: z.literal(1), body: z.object({}) }).safeParse(flow).success,
  {
    error: ({ input }) => {
      const { data } = z.object({ version: z.number().gt(1) }).safeParse(input);
      return data
        ? `it has format ${data.version}, from a newer Tenuto. This one reads up to format 1: upgrade it`
        : 'not a compiled flow';
    },
  },
);

const queueSchema = z.object({
  name: z.string().regex(/^[\p{L}\p{N}_.-]{1,64}$/u, 'must be 1 to 64 letters, digits, `_`, `.` or `-`'),
  /** The highest goes first. */
  priority: z.int().default(0),
  /** How many of the queue's runs go on at once. */
  concurrency: z.int().positive().max(1000).optional(),
});

export type QueueRequest = z.infer<typeof queueSchema>;

/** How a run is shown, where its flow is the inside of a command. */
const presentationSchema = z.object({
  /** Its steps are plumbing, so only the one that takes time is shown. */
  quiet: z.boolean().optional(),
  /** It only passes a request on to another run. Once it has ended it is not `last`, and nobody is offered to resume it. */
  transient: z.boolean().optional(),
});

export type Presentation = z.infer<typeof presentationSchema>;

/** A run's workflow input. Any Temporal client may send one with no compiled flow, to run a flow by its name. */
const runInputSchema = z.object({
  params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({}),
  /** For a flow with `@on`: an object, or the token of a large one. */
  event: z.custom<Value>().optional(),
  unattended: z.boolean().optional(),
  fallback: z.enum(FALLBACKS).optional(),
  budgetUsd: z.number().positive().optional(),
  /** The length of history at which it continues as new. */
  maxHistoryEvents: z.int().min(30).max(30_000).optional(),
  queue: queueSchema.optional(),
  presentation: presentationSchema.optional(),
  /** The id of the schedule that started it. `setting.environment` is then the schedule's. */
  schedule: z.string().optional(),
  /** The compiled flow. Histories hold it under this name. */
  plan: compiledFlowSchema.optional(),
  setting: z
    .object({
      project: z.string(),
      cwd: z.string(),
      /** The name of the file that holds the starter's variables. */
      environment: z.string(),
      /** What runs the agents that name no runner of their own. */
      runner: z.string(),
      budgetUsd: z.number(),
      /** The sealed values among the parameters. */
      secrets: z.array(z.string()),
      /** Those of the runs that this one resumes. It has their processes, and the scratch folder of the first. */
      earlierSpools: z.array(z.string()).optional(),
    })
    .optional(),
});

export type RunInput = z.infer<typeof runInputSchema>;

export type RunSetting = NonNullable<RunInput['setting']>;

/** Other languages' clients send null for a field that they leave out. */
export function optional<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z.preprocess((value) => value ?? undefined, schema.optional()).optional();
}

const answerSchema = z.object({
  question: optional(z.string()),
  decision: optional(z.enum(['approve', 'reject', 'retry'])),
  note: optional(z.string()),
  text: optional(z.string()),
  by: optional(z.string()),
  /** Chosen by the sender, to ask for this answer's receipt. */
  id: optional(z.string()),
});

export type AnswerSignal = z.infer<typeof answerSchema>;

// Workflows share this module, and Temporal freezes what it exports. A frozen schema cannot parse.

export function parseRunInput(input: unknown): z.ZodSafeParseResult<RunInput> {
  const isObject = typeof input === 'object' && input !== null && !Array.isArray(input);
  // Other languages' clients send null for a field that they leave out.
  const given = isObject ? Object.entries(input).filter(([, value]) => value !== null) : undefined;
  return runInputSchema.safeParse(given ? Object.fromEntries(given) : input);
}

export function parseAnswer(signal: unknown): z.ZodSafeParseResult<AnswerSignal> {
  return answerSchema.safeParse(signal);
}

export function describeIssues({ issues }: z.ZodError): string {
  return issues
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
