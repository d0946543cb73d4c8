import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { UsageError } from '../errors';
import type { Variables } from '../variables';
import { settingsFiles } from './files';
import { RUN_SETTINGS, type Settings } from './schema';
import { fileSchemaOf, givenByVariables, schemaOf } from './setting';

const schema = schemaOf(RUN_SETTINGS);
const fileSchema = fileSchemaOf(RUN_SETTINGS);

/** Variables win over the project's `config.yaml`, and that over the one in the home folder. */
export function readSettings(project: string, home: string, variables: Variables): Settings {
  const layers = [
    ...settingsFiles(project, home).filter(existsSync).map(readLayer),
    ...givenByVariables(RUN_SETTINGS, variables).map(({ key, variable, text }) =>
      checked(schema, { [key]: text }, variable),
    ),
  ];
  return schema.parse({ ...layers.reduce(overlay, {}), allow: allowedBy(layers) });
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

/** What one file opens, no other closes. */
function allowedBy(layers: Layer[]): Layer {
  const lists: Record<string, unknown[]> = {};
  for (const { allow = {} } of layers)
    for (const [key, list] of Object.entries(allow as typeof lists))
      lists[key] = [...(lists[key] ?? []), ...list];
  return lists;
}

export function readLayer(path: string): Layer {
  let layer: unknown;
  try {
    layer = parse(readFileSync(path, 'utf8')) ?? {};
  } catch (error) {
    // The rest of the message quotes the file, where someone may have pasted a key.
    throw new UsageError(`${path}: ${(error as Error).message.replace(/:\n.*/s, '')}`);
  }
  return checked(fileSchema, layer, path);
}

function checked(type: z.ZodType, layer: unknown, source: string): Layer {
  const { error } = type.safeParse(layer);
  if (error) throw new UsageError(`${source} is not valid:\n${z.prettifyError(error)}`);
  return layer as Layer;
}
