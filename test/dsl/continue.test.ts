import { drawing } from '../../display/drawing';
import { compiledOf, nodesOf, problemsOf, withFlows } from './support';

const host = withFlows({ inner: 'Plan:"Go":impl' });

test.each([
  ['Plan(continue=impl)', 'no earlier step captures `impl`'],
  ['Plan(continue=impl):"Go":impl', 'no earlier step captures `impl`'],
  ['Plan(continue=impl) -> Plan:"Go":impl', 'no earlier step captures `impl`'],
  ['Plan:"Go":design -> Plan(continue=desing)', 'did you mean `design`?'],
  ['Plan:"Go":impl -> Plan(continue={impl})', 'with no braces or quotes'],
  ['[ Plan:"Go":impl || Plan(continue=impl) ]', 'by a sibling branch'],
  ['each([1]) => [ Plan:"Go":impl ] -> Plan(continue=impl)', 'belongs to one item'],
  ['each([1], as=impl) => [ Plan(continue=impl) ]', 'has no conversation'],
  ['Bash:"ls":impl -> Plan(continue=impl)', 'has no conversation'],
  ['[ Plan -> Plan ]:impl -> Plan(continue=impl)', 'has no conversation'],
  ['@call:inner:impl -> Plan(continue=impl)', 'has no conversation'],
  ['Plan:"Go":impl -> [ (if impl)~> Bash:"ls":impl ] -> Plan(continue=impl)', 'has no conversation'],
  ['Explore:"Go":impl -> general-purpose(continue=impl)', 'use `Explore` here too'],
  ['claude:"Go":impl -> codex(continue=impl)', 'use `claude` here too'],
  ['race() => [ Plan:"a":impl || Explore:"b":impl ] -> Plan(continue=impl)', 'cannot change its agent'],
  ['Plan(tools=[Read]):"Go":impl -> Plan(continue=impl, tools=[Bash])', 'with `tools=[Read]`'],
  ['Plan:"Go":impl -> Plan(continue=impl, model=opus)', 'with no `model`'],
  ['Plan(using=codex):"Go":impl -> Plan(continue=impl)', 'with `using=codex`'],
  ['Plan:"Go":impl -> worktree() => [ Plan(continue=impl) ]', 'cannot enter or leave a worktree'],
  ['worktree() => [ Plan:"Go":impl ] -> Plan(continue=impl)', 'cannot enter or leave a worktree'],
  ['Plan:"Go":impl -> Bash(continue=impl):"ls"', 'has no option `continue`'],
])('%s is refused', (flow, problem) => {
  expect(problemsOf(flow, host)).toEqual([expect.stringContaining(problem)]);
});

test('a step takes its tools and model from the one that began its conversation, also through others', () => {
  const steps = nodesOf(
    'agent',
    `@again -> fix(continue=second):"Go":third -> fix(tools=[Read], model=haiku):"Go":first ->
     fix(continue=first, env=[TOKEN]):"Go":second (if failed)~> @again`,
  );
  expect(steps.map(({ tools, model, env }) => [tools, model, env])).toEqual([
    [['Read'], 'haiku', undefined],
    [['Read'], 'haiku', undefined],
    [['Read'], 'haiku', ['TOKEN']],
  ]);
});

test('the drawing says what a step continues', () => {
  const plain = new Proxy({}, { get: () => (text: string) => text });
  expect(drawing(compiledOf('Plan:"Go":impl -> Plan(continue=impl):"On"'), 80, plain as never)).toContain(
    '● Plan  continues impl: On',
  );
});
