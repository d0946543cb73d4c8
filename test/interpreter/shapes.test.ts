import type { Shape } from '../../dsl';
import { isClosed, schemaOf, shapeErrors } from '../../interpreter/shapes';

const REVIEW: Shape = {
  type: 'object',
  fields: {
    verdict: { type: 'enum', values: ['go', 'rework'] },
    concerns: { type: 'list', items: { type: 'string' } },
    score: { type: 'number' },
  },
};

test('a value that fits has no misfits', () => {
  expect(shapeErrors({ verdict: 'go', concerns: [], score: 0 }, REVIEW)).toEqual([]);
});

test('every misfit is named', () => {
  expect(shapeErrors({ verdict: 'maybe', concerns: ['a', 1] }, REVIEW)).toEqual([
    '`verdict` of the value must be one of "go", "rework"',
    'item 1 of `concerns` of the value must be a string',
    '`score` of the value is missing',
  ]);
  expect(shapeErrors([], REVIEW)).toEqual(['the value must be an object']);
});

test('a shape is a JSON schema', () => {
  expect(schemaOf(REVIEW)).toEqual({
    type: 'object',
    properties: {
      verdict: { type: 'string', enum: ['go', 'rework'] },
      concerns: { type: 'array', items: { type: 'string' } },
      score: { type: 'number' },
    },
    required: ['verdict', 'concerns', 'score'],
    additionalProperties: false,
  });
});

test('a shape is closed only if all of it is', () => {
  const open: Shape[] = [
    { ...REVIEW, open: true },
    { type: 'list', items: { type: 'any' } },
  ];
  expect([REVIEW, ...open].map(isClosed)).toEqual([true, false, false]);
});
