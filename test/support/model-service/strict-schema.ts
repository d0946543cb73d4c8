import { refuse } from './errors';

export interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  additionalProperties?: unknown;
  items?: Schema;
  minItems?: number;
  anyOf?: Schema[];
  allOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
  $ref?: string;
  $defs?: Record<string, Schema>;
}

const KEYWORDS = new Set(
  `type properties required additionalProperties items minItems anyOf allOf enum const format pattern
   $ref $defs $schema title description default`.split(/\s+/),
);

/** Structured output and strict tools take only a subset of JSON Schema. */
export function checkStrictSchema(root: Schema, where: string): void {
  const reject = (why: string): never => refuse(`${where}: ${why}`);

  function check(schema: Schema, enclosingRefs: string[]): void {
    const unsupported = Object.keys(schema).find((keyword) => !KEYWORDS.has(keyword));
    if (unsupported) reject(`Schema keyword '${unsupported}' is not supported`);

    if (schema.$ref) {
      if (schema.$ref === '#' || enclosingRefs.includes(schema.$ref))
        reject('Circular reference detected in schema definitions. Recursive schemas are not supported');
      const target = root.$defs?.[schema.$ref.replace('#/$defs/', '')];
      return check(target ?? reject(`Unresolved reference '${schema.$ref}'`), [
        ...enclosingRefs,
        schema.$ref,
      ]);
    }
    if (!['type', 'anyOf', 'allOf', 'enum', 'const'].some((keyword) => keyword in schema))
      reject('Schema must have a type defined if anyOf/allOf/enum/const are not used');
    if ([schema.type].flat().includes('object') && schema.additionalProperties !== false)
      reject("For 'object' type, 'additionalProperties' must be explicitly set to false");
    if ((schema.minItems ?? 0) > 1)
      reject("For 'array' type, 'minItems' values other than 0 or 1 are not supported");

    const { properties = {}, items = [], anyOf = [], allOf = [] } = schema;
    for (const part of [Object.values(properties), items, anyOf, allOf].flat()) check(part, enclosingRefs);
  }

  check(root, []);
}
