import type { Shape, Value } from '../dsl/compiled-flow';
import { IS_SEALED } from './compare';
import { isObject } from './values';

export type JsonSchema = Record<string, Value>;

/** What keeps `value` from having this shape, in words that a model or a person can act on. */
export function shapeErrors(
  value: Value | undefined,
  shape: Shape,
  path = 'the value',
  mayBeSealed = false,
): string[] {
  if (mayBeSealed && shape.type === 'number' && typeof value === 'string' && IS_SEALED.test(value)) return [];
  if (value === undefined) return [`${path} is missing`];
  const expect = (fits: boolean, what: string): string[] => (fits ? [] : [`${path} must be ${what}`]);
  switch (shape.type) {
    case 'any':
      return [];
    case 'string':
    case 'number':
    case 'boolean':
      return expect(typeof value === shape.type, `a ${shape.type}`);
    case 'enum':
      return expect(
        typeof value === 'string' && shape.values.includes(value),
        `one of ${shape.values.map((one) => JSON.stringify(one)).join(', ')}`,
      );
    case 'list':
      if (!Array.isArray(value)) return expect(false, 'a list');
      return value.flatMap((item, index) =>
        shapeErrors(item, shape.items, `item ${index} of ${path}`, mayBeSealed),
      );
    case 'object':
      if (!isObject(value)) return expect(false, 'an object');
      return Object.entries(shape.fields).flatMap(([name, field]) =>
        shapeErrors(
          Object.hasOwn(value, name) ? value[name] : undefined,
          field,
          `\`${name}\` of ${path}`,
          mayBeSealed,
        ),
      );
  }
}

export function schemaOf(shape: Shape): JsonSchema {
  switch (shape.type) {
    case 'any':
      return {};
    case 'enum':
      return { type: 'string', enum: shape.values };
    case 'list':
      return { type: 'array', items: schemaOf(shape.items) };
    case 'object':
      return {
        type: 'object',
        properties: Object.fromEntries(
          Object.entries(shape.fields).map(([name, field]) => [name, schemaOf(field)]),
        ),
        required: Object.keys(shape.fields),
        additionalProperties: shape.open ?? false,
      };
    default:
      return { type: shape.type };
  }
}

/** Whether it leaves nothing open. Model services enforce only such schemas. */
export function isClosed(shape: Shape): boolean {
  if (shape.type === 'list') return isClosed(shape.items);
  if (shape.type === 'object') return !shape.open && Object.values(shape.fields).every(isClosed);
  return shape.type !== 'any';
}
