import { compile, frontMatterOf } from '../../dsl';
import { compiledOf, nodesOf, problemsOf } from './support';

const withKeys = (keys: string): string => `---\n${keys}\n---\nPlan`;
const slip = (name: string, meant: string) => [
  expect.stringContaining(`error: \`${name}\` is not a known key; did you mean \`${meant}\`?`),
];

test('the case of a key does not matter', () => {
  const text = withKeys('NAME: a\nBudget: 2\nModel: haiku\nParams:\n  T: {Secret: true, DEFAULT: x}');
  expect(compiledOf(text)).toMatchObject({
    name: 'a',
    budgetUsd: 2,
    params: [{ name: 'T', secret: true, default: 'x' }],
  });
  expect(nodesOf('agent', text)[0].model).toBe('haiku');
  expect(frontMatterOf(text).name).toBe('a');
  expect(compiledOf(withKeys('params:\n  - Name: A\n    Default: x')).params).toEqual([
    { name: 'A', default: 'x' },
  ]);
});

test.each([
  ['budgt: 2', 'budgt', 'budget'],
  ['Bugdet: 2', 'Bugdet', 'budget'],
  ['budget: 5\nbudgets: 2', 'budgets', 'budget'],
  ['max_budget_usd: 2', 'max_budget_usd', 'budget'],
  ['modle: haiku', 'modle', 'model'],
  ['mode: haiku', 'mode', 'model'],
  ['param: {A: a}', 'param', 'params'],
  ['paramaters: {A: a}', 'paramaters', 'parameters'],
  ['envs: all', 'envs', 'env'],
  ['workflw: a -> b', 'workflw', 'workflow'],
  ['params:\n  T: {secrt: true}', 'secrt', 'secret'],
  ['params:\n  T: {sensitive: true}', 'sensitive', 'secret'],
  ['params:\n  T: {defualt: a}', 'defualt', 'default'],
  ['params:\n  - nmae: T\n    default: a', 'nmae', 'name'],
])('%j is a slip', (keys, name, meant) => {
  expect(problemsOf(withKeys(keys))).toEqual(slip(name, meant));
});

test.each([
  'author: me\nversion: 1\ntags: [a]\nvisualization: b\ndate: today\ntitle: c',
  'mode: strict\nheight: 3\nend: friday\ngame: chess',
  'params:\n  T: {type: string, required: true}\n  budgt: A parameter\n  Budgt: Another',
  'params:\n  - NAME: Who\n    DESCRIPTION: What',
])('%j holds other things', (keys) => {
  expect(problemsOf(withKeys(keys))).toEqual([]);
});

test.each([
  ['budget: 2\nBudget: 9', '3:1 error: `budget` is given twice; remove one'],
  ['budget: 2\nbudget: 9', '3:1 error: `budget` is given twice; remove one'],
  ['params:\n  T: {secret: false, Secret: true}', '3:3 error: `secret` is given twice; remove one'],
  ['params:\n  T: a\n  T: {secret: true}', '4:3 error: `T` is given twice; remove one'],
  [
    'params:\n  - T:\n    secret: true',
    '4:5 error: this `secret` is read as a parameter of its own; indent it deeper than the parameter that it is about',
  ],
])('%j is refused', (keys, problem) => {
  expect(problemsOf(withKeys(keys))).toEqual([problem]);
});

test('a flow test cannot lose one of two `expect`s', () => {
  const { diagnostics } = compile({ file: 'a.flow.test', text: withKeys('expect: {}\nExpect: {}') });
  expect(diagnostics).toMatchObject([{ message: '`expect` is given twice' }]);
});

test("a slip of an agent's setting does not become its instructions", () => {
  const agent = (fields: string) => problemsOf(`$a := {${fields}}\n$a`);
  expect(agent('bsae: "Explore"')).toEqual(slip('bsae', 'base'));
  expect(agent('tool: [Read]')).toEqual(slip('tool', 'tools'));
  expect(agent('modl: "haiku"')).toEqual(slip('modl', 'model'));
  expect(agent('model: "haiku", Model: "opus"')).toEqual(['1:24 error: `model` is given twice; remove one']);
  expect(agent('mode: "strict", case: "lower", goals: ["a"]')).toEqual([]);
});

test('a slip of an optional key of a definition is an error', () => {
  expect(problemsOf('@go\n---\nDefinitions:\n@go: checkpoint\npromt: Go?')).toEqual(slip('promt', 'prompt'));
  expect(problemsOf('ok\n---\nDefinitions:\nok: guard\ncheck: a\nerror: b\nerrors: are rare')).toEqual([]);
});
