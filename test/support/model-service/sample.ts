import type { Schema } from './strict-schema';

/** A value that fits a JSON schema. Booleans are true, lists have two items, and a choice takes its first. */
export function sampleOf(schema: object, root: Schema = schema): unknown {
  const { $ref, anyOf, type, items = {}, properties = {}, ...literals }: Schema = schema;
  if ($ref) return sampleOf(root.$defs?.[$ref.replace('#/$defs/', '')] ?? {}, root);
  if ('const' in literals) return literals.const;
  if (literals.enum) return literals.enum[0];
  if (anyOf?.[0]) return sampleOf(anyOf[0], root);

  switch ([type].flat()[0]) {
    case 'object':
      return Object.fromEntries(Object.entries(properties).map(([key, part]) => [key, sampleOf(part, root)]));
    case 'array':
      return [sampleOf(items, root), sampleOf(items, root)];
    case 'boolean':
      return true;
    case 'number':
    case 'integer':
      return 1;
    case 'null':
      return null;
    default:
      return 'sample';
  }
}
