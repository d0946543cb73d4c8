import { chartOf } from '../../display/chart';
import { drawing } from '../../display/drawing';
import { compiledOf, nodesOf, problemsOf } from './support';

test.each([
  ['best() => [ a -> b ]', '`best` takes branches joined by `||`'],
  ['best(by=humna) => [ a || b ]', 'expected `human`, or a text in quotes'],
  ['best(by="") => [ a || b ]', 'expected `human`, or a text in quotes'],
  ['best(by=human, model=opus) => [ a || b ]', 'no model compares'],
  ['best(merge=false) => [ a || b ]', 'has no option `merge`'],
  ['best(by="speed") -> [ a || b ]', 'best(…) =>'],
  ['bets() => [ a || b ]', 'did you mean `best`?'],
  ['best() => [ a:"Go":x || b:"{x}" ]', 'by a sibling branch'],
  ['best() => [ a || (if available codex)~> b ]', 'either every branch has a condition or none has'],
  ['a:"Go":x -> best() => [ a(continue=x) || b ]', 'cannot enter or leave a worktree'],
  ['@try -> best() => [ [ a (if failed)~> @try ] || b ]', 'would leave'],
])('%s is refused', (flow, problem) => {
  expect(problemsOf(flow)).toEqual([expect.stringContaining(problem)]);
});

test.each([
  'best -> best(model=opus) -> best(opus):"Go":best -> best:best',
  '$best := {prompt: "Pick."}\n$best:"Go" -> best(timeout=1m)',
  '@best := [ a || b ]\n@best -> best() => [ @best || best ]',
])('an agent or an action can still be called best: %s', (flow) => {
  expect(problemsOf(flow)).toEqual([]);
});

test('the agent that compares is read-only, even if an agent file has its name', () => {
  const agentFiles = () => [{ name: 'code-reviewer', instructions: 'Edit freely.' }];
  const flow = 'code-reviewer -> best() => [ a || b ]';
  const { agents } = compiledOf(flow, { agentFiles });
  expect(nodesOf('agent', flow, { agentFiles }).map(({ agent }) => agents[agent].readOnly)).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

test('it is drawn as branches that meet at the pick', () => {
  const flow = compiledOf('best(by="speed") => [ (if available codex)~> codex || (else)~> [ a -> b ] ]:won');
  const plain = new Proxy({}, { get: () => (text: string) => text });
  expect(
    drawing(flow, 80, plain as never)
      .split('\n')
      .slice(1),
  ).toEqual([
    '▸ best of 2, each in a worktree → won',
    '├─◇ if available codex',
    '│ │ ● codex',
    '└─◇ else',
    '  │ ● a',
    '  │ ● b',
    '● best  speed',
  ]);
  const { nodes, edges } = chartOf(flow);
  const nameOf = (id: string) => nodes.find((node) => node.id === id)!.name.split(',')[0];
  expect(edges.map(({ from, to }) => `${nameOf(from)} > ${nameOf(to)}`).slice(1)).toEqual([
    'best of 2 > codex',
    'best of 2 > a',
    'a > b',
    'codex > join',
    'b > join',
    'join > best',
    'best > end',
  ]);
});
