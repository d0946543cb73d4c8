import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { EFFORTS } from '../dsl/compiled-flow';
import { UsageError } from './errors';
import { notifySchema } from './notify-settings';
import { ANTHROPIC, isProgram } from './runners';
import type { Variables } from './variables';

/** Dollars for a million tokens. */
const priceSchema = z.strictObject({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cacheRead: z.number().nonnegative().optional(),
});

/** A service that speaks OpenAI's chat completions. */
export const endpointSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'expected an http or https URL', abort: true })
    .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'a key belongs in a variable, not in the URL'),
  /** The variable that holds its key. A local server may need none. */
  keyVariable: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable, not the key itself')
    .optional(),
  /** For steps that name no model. */
  model: z.string().min(1).optional(),
  /** For its models that `prices` does not list. */
  price: priceSchema.optional(),
  /** Whether it can hold a reply to a schema and still let the model call tools. */
  schemaWithTools: z.boolean().optional(),
});

/** Who does one kind of a development plan's work. */
export const roleSchema = z.strictObject({
  agent: z.string().optional(),
  model: z.string().optional(),
  effort: z.enum(EFFORTS).optional(),
  prompt: z.string().optional(),
});

const settingsSchema = z.strictObject({
  /** What runs the agents that name no runner: `anthropic`, an agent program or an endpoint. */
  runner: z.string().optional(),
  endpoints: z
    .record(z.string(), endpointSchema)
    .refine(
      (table) => !Object.keys(table).some((name) => name === ANTHROPIC || isProgram(name)),
      'an endpoint cannot have the name of another runner',
    )
    .default({}),
  /** With `required`, agents do not run on a machine that has no sandbox. */
  sandbox: z.enum(['auto', 'required', 'off']).default('auto'),
  /** For agents that name no model. */
  model: z.string().default('sonnet'),
  /** For conditions that a model decides. */
  fastModel: z.string().default('haiku'),
  budget: z.coerce.number().positive().default(20),
  /** When a model is rate-limited, the next in this list answers in its place. */
  fallbackModels: z.array(z.string()).default([]),
  /** A reply that sends nothing for this long is given up and asked for again. */
  stallSeconds: z.number().positive().default(300),
  compactAtTokens: z.int().positive().default(400_000),
  notify: notifySchema.default({}),
  /** How many runs of each queue go on at once. */
  queues: z.record(z.string(), z.int().positive().max(1000)).default({}),
  roles: z.record(z.string(), roleSchema).default({}),
  prices: z.record(z.string(), priceSchema).default({}),
  /** The index in which `pull` looks names up. */
  registry: z
    .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
    .default('https://raw.githubusercontent.com/mbruhler/claude-orchestration/main/registry/index.json'),
  /** Whether the model that calls `tenuto mcp` may answer questions itself. */
  mcpAnswers: z.union([z.boolean(), z.stringbool()], 'expected true or false').default(false),
});

export type Settings = z.infer<typeof settingsSchema>;

export type Price = z.infer<typeof priceSchema>;

export type Endpoint = z.infer<typeof endpointSchema>;

export const SETTING_VARIABLES: Record<string, keyof Settings> = {
  TENUTO_RUNNER: 'runner',
  TENUTO_SANDBOX: 'sandbox',
  TENUTO_MODEL: 'model',
  TENUTO_FAST_MODEL: 'fastModel',
  TENUTO_BUDGET: 'budget',
  TENUTO_REGISTRY: 'registry',
  TENUTO_MCP_ANSWERS: 'mcpAnswers',
};

/** Variables win over the project's `config.yaml`, and that over the one in the home folder. */
export function readSettings(project: string, home: string, variables: Variables): Settings {
  const layers = [
    ...settingsFiles(project, home).filter(existsSync).map(readFile),
    ...Object.entries(SETTING_VARIABLES)
      .filter(([variable]) => variables[variable])
      .map(([variable, key]) => checked({ [key]: variables[variable] }, variable)),
  ];
  return settingsSchema.parse(layers.reduce(overlay, {}));
}

export function settingsFiles(project: string, home: string): string[] {
  return [join(home, 'config.yaml'), join(project, '.tenuto', 'config.yaml')];
}

type Layer = Record<string, unknown>;

/** Tables, such as prices, add up entry by entry. */
function overlay(below: Layer, above: Layer): Layer {
  const isTable = (value: unknown): value is Layer => typeof value === 'object' && !Array.isArray(value);
  const merged = Object.entries(above).map(([key, value]): [string, unknown] => {
    const under = below[key];
    return [key, isTable(value) && isTable(under) ? { ...under, ...value } : value];
  });
  return { ...below, ...Object.fromEntries(merged) };
}

function readFile(path: string): Layer {
  let layer: unknown;
  try {
    layer = parse(readFileSync(path, 'utf8')) ?? {};
  } catch (error) {
    throw new UsageError(`${path}: ${(error as Error).message}`);
  }
  return checked(layer, path);
}

function checked(layer: unknown, source: string): Layer {
  const { error } = settingsSchema.safeParse(layer);
  if (error) throw new UsageError(`${source} is not valid:\n${z.prettifyError(error)}`);
  return layer as Layer;
}
