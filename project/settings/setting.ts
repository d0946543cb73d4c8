import { z } from 'zod';

export interface Setting {
  type: z.ZodType;
  /** As a person would write it. */
  default?: unknown;
  variable?: string;
  /** Whether `config.yaml` may set it. That file comes with a repository, whoever wrote it. */
  inFile: boolean;
  /** One line of Markdown, for docs/settings.md. */
  description: string;
}

export type SettingTable = Record<string, Setting>;

type KeysWithDefault<Table> = {
  [Key in keyof Table]: Table[Key] extends { default: unknown } ? Key : never;
}[keyof Table];

/** A setting with no default may be absent. */
export type Values<Table extends SettingTable> = {
  [Key in KeysWithDefault<Table>]: z.output<Table[Key]['type']>;
} & { [Key in Exclude<keyof Table, KeysWithDefault<Table>>]?: z.output<Table[Key]['type']> };

/** Checks values by their keys, and fills in the defaults. */
export function schemaOf<Table extends SettingTable>(table: Table): z.ZodType<Values<Table>> {
  const shape = Object.entries(table).map(([key, { type, default: fallback }]) => [
    key,
    fallback === undefined ? type.optional() : type.prefault(fallback),
  ]);
  return z.strictObject(Object.fromEntries(shape)) as z.ZodType as z.ZodType<Values<Table>>;
}

/** Like `schemaOf`, but a setting that no file may hold is an unknown key. */
export function fileSchemaOf<Table extends SettingTable>(table: Table): z.ZodType<Partial<Values<Table>>> {
  const allowed = Object.entries(table).filter(([, { inFile }]) => inFile);
  return schemaOf(Object.fromEntries(allowed) as Table);
}

/** The settings whose variable is set. An empty variable counts as not set. */
export function givenByVariables(
  table: SettingTable,
  variables: Record<string, string>,
): { key: string; variable: string; text: string; type: z.ZodType }[] {
  return Object.entries(table).flatMap(([key, { variable, type }]) => {
    const text = variable && variables[variable];
    return text ? [{ key, variable, text, type }] : [];
  });
}
