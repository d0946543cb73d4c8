import type { Shape, Value } from '../dsl/compiled-flow';
import { isObject } from '../interpreter/values';

/**
 * Applies `change` to whatever was typed into a secret answer. A choice or a yes or no is no secret, since the flow's
 * own text lists them all.
 */
export function mapSecretParts(
  value: Value,
  shape: Shape | undefined,
  change: (secret: string) => string,
): Value {
  if (Array.isArray(value))
    return value.map((item) =>
      mapSecretParts(item, shape?.type === 'list' ? shape.items : undefined, change),
    );
  if (isObject(value)) {
    const fields = shape?.type === 'object' ? shape.fields : {};
    return Object.fromEntries(
      Object.entries(value).map(([name, field]) => [name, mapSecretParts(field, fields[name], change)]),
    );
  }
  const isChoice = typeof value === 'string' && shape?.type === 'enum' && shape.values.includes(value);
  return isChoice || value === '' || value === null || typeof value === 'boolean'
    ? value
    : change(String(value));
}

export function secretParts(value: Value, shape: Shape | undefined): string[] {
  const parts: string[] = [];
  mapSecretParts(value, shape, (part) => {
    parts.push(part);
    return part;
  });
  return parts;
}
