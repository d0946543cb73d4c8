import { modelMeantBy, modelSlips } from '../../project/model-names';
import { compileSource } from '../../project/flows';
import { FEATURES } from '../../features';
import { sandbox } from './sandbox';

test.each([
  ['sonet', 'sonnet'],
  ['Opsu', 'opus'],
  ['sonet[1m]', 'sonnet'],
  ['claude-sonet-5-6', 'claude-sonnet-5-6'],
  ['cluade-opus-4-8', 'claude-opus-4-8'],
  ['claude-opus-5.6', 'claude-opus-5-6'],
  ['haiku-5-5', 'claude-haiku-5-5'],
  ['us.anthropic.claude-hiaku-4-5-v1:0', 'us.anthropic.claude-haiku-4-5-v1:0'],
])('%s is a slip of %s', (typed, meant) => {
  expect(modelMeantBy(typed)).toBe(meant);
});

test.each(
  `Sonnet claude-opus-5-6 claude-opus-5-7 claude-sonnet-6 claude-haiku-4-5-20251001 claude-3-5-sonnet-latest
  claude-mythos-5-2 claude-ballad-1 opusplan sonnet[1m] claude-opus-5-6[1m] default global.anthropic.claude-opus-5-6-v1:0
  claude-sonnet-5-6@20261101 anthropic/claude-sonnet-5.6 sonar gpt-5 my-table-model`.split(/\s+/),
)('%s may be real', (name) => {
  expect(modelMeantBy(name)).toBeUndefined();
});

function misspeltIn(text: string, params = {}, settings = {}) {
  const { cwd } = sandbox({
    '.claude/agents/scout.md': '---\nmodel: haiko\n---\nLook.',
    '.tenuto/flows/inner.flow': 'Plan(using={model: "{{M:sonet}}"})',
  });
  const compiled = compileSource({ text }, { cwd, homePath: cwd, features: FEATURES });
  return modelSlips(compiled, params, settings).map(({ message }) => /`(.*?)`/.exec(message)![1]);
}

test.each<[string, object, object, string[]]>([
  ['Plan(model=sonet) -> Explore(model=sonet)', {}, {}, ['sonet']],
  ['claude(model=sonet)', {}, {}, ['sonet']],
  ['---\nmodel: opsu\n---\nPlan', {}, {}, ['opsu']],
  ['$a := {base: "Plan", prompt: "Go", model: "opsu"}\n$a:"Go"', {}, {}, ['opsu']],
  ['scout:"Look"', {}, {}, ['haiko']],
  ['Plan(using={model: "{{M}}"})', { M: 'opsu' }, {}, ['opsu']],
  ['Plan(using="{{WHO}}")', { WHO: '{"model": "opsu"}' }, {}, ['opsu']],
  ['Plan(using="{{WHO}}", model=opsu)', { WHO: 'codex' }, {}, []],
  ['@call:inner', {}, {}, ['sonet']],
  ['@call:inner(M="{{X}}")', { X: 'opsu' }, {}, ['opsu']],
  ['Plan', {}, { model: 'sonet', fallbackModels: ['opsu', 'haiku'] }, ['sonet', 'opsu']],
  ['Bash:"date" -> (if "it is late")~> Bash:"date"', {}, { fastModel: 'haiko' }, ['haiko']],
  ['Bash:"date"', {}, { model: 'sonet' }, []],
  ['Plan(model=sonet)', {}, { runner: 'local', model: 'opsu' }, []],
  ['Plan(model=sonet)', {}, { prices: { sonet: { input: 1, output: 1 } } }, []],
])('%s, given %j and the settings %j', (text, params, settings, names) => {
  expect(misspeltIn(text, params, settings)).toEqual(names);
});

test('`check` and `run` name the slip, and nothing starts', () => {
  const { tenuto } = sandbox({
    'a.flow': 'Bash:"date" ->\nPlan(model=sonet)',
    'b.flow': 'Plan',
    '.tenuto/config.yaml': 'fastModel: haiko',
  });
  const said = 'unknown model `sonet`; did you mean `sonnet`?';
  expect(tenuto(['run', 'a.flow'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`a.flow:2: ${said}`),
  });
  const { status, stdout } = tenuto(['check', 'a.flow', 'b.flow']);
  expect(status).toBe(2);
  expect(stdout).toContain(said);
  expect(stdout).toMatch(/b\.flow:1: .*`haiko` in the setting `fastModel`/);
});
