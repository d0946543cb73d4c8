import type { Shape } from '../compiled-flow';
import { textOf } from '../source/source';
import type { Data, Field } from '../syntax/data';
import { asTyped } from '../syntax/text';
import type { Reader } from './options';
import type { Site } from './templates';

export const SIMPLE_TYPES = ['any', 'string', 'number', 'boolean'] as const;

export const shape: Reader<Shape> = { expected: 'a shape', read: shapeOf };

export const formFields: Reader<Record<string, Shape>> = {
  expected: 'fields such as `{name: string, count: number}`',
  read: (data, site) =>
    data.kind === 'record' && data.fields.length > 0 ? fieldsOf(data.fields, site) : undefined,
};

function shapeOf(data: Data, site: Site): Shape {
  if (data.kind === 'record') return { type: 'object', fields: fieldsOf(data.fields, site) };
  if (data.kind === 'list' && data.items.length <= 1) {
    return { type: 'list', items: data.items[0] ? shapeOf(data.items[0], site) : { type: 'any' } };
  }
  const type = data.kind === 'word' && SIMPLE_TYPES.find((type) => type === data.word.toLowerCase());
  if (type) return { type };

  const members = data.kind === 'union' ? data.members : [data];
  const values = members.flatMap((member) =>
    member.kind === 'text' && !member.bare ? asTyped(member.text) : [],
  );
  if (values.length < members.length)
    site.flow.reporter.report(data.span, 'bad-shape', { value: textOf(data.span) });
  return { type: 'enum', values: [...new Set(values)] };
}

function fieldsOf(fields: Field[], site: Site): Record<string, Shape> {
  return Object.fromEntries(fields.map(({ name, value }) => [name.text, shapeOf(value, site)]));
}
