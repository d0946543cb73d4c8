import { type CompilerHost, parseDuration } from '../../dsl';
import { compiledOf, nodesOf, problemsOf } from './support';

const around: CompilerHost = {
  endpoints: ['local'],
  agentFiles: () => [
    { name: 'auditor', file: 'a.md', instructions: 'Audit {all}.', model: 'opus', tools: ['Read'] },
    { name: 'acme:linter', file: 'b.md', instructions: '' },
  ],
};

test.each<[string, object]>([
  [
    'explore:"Find it":where',
    { kind: 'agent', name: 'explore', agent: 'Explore', prompt: ['Find it'], capture: 'where' },
  ],
  ['deploy', { prompt: ['deploy'], context: 'always' }],
  ['Plan (claude-opus-4.1):"x"', { model: 'claude-opus-4.1' }],
  [
    'Plan(model=opus, effort=high, timeout=20m, retry=2, budget=$1.50, tools=[Read, "Bash(git:*)"], context=none, env=[KEY])',
    {
      model: 'opus',
      effort: 'high',
      timeoutMs: 1_200_000,
      retries: 2,
      budgetUsd: 1.5,
      tools: ['Read', 'Bash(git:*)'],
      context: 'never',
      env: ['KEY'],
    },
  ],
  ['$T := "90s"\nPlan(timeout=$T)', { timeoutMs: 90_000 }],
  ['auditor', { agent: 'auditor', model: 'opus' }],
  [
    'sh(timeout=5s, retry=1, stdin="{{IN}}", cwd=web):"npm test":log',
    {
      kind: 'command',
      script: 'npm test',
      timeoutMs: 5000,
      retries: 1,
      stdin: [{ param: 'IN' }],
      cwd: ['web'],
      capture: 'log',
    },
  ],
  [
    'mcp:git.hub:search(q="{{Q}}", n=5, deep=true, in={tags: [a]}):hits',
    {
      kind: 'mcp',
      server: 'git.hub',
      tool: 'search',
      capture: 'hits',
      arguments: {
        q: { text: [{ param: 'Q' }] },
        n: { literal: 5 },
        deep: { literal: true },
        in: { fields: { tags: { list: [{ text: ['a'] }] } } },
      },
    },
  ],
  ['mcp:clock:now:time', { name: 'mcp:clock:now', capture: 'time' }],
  ['@wait("10m")', { kind: 'wait', ms: 600_000 }],
  ['@Notify:"Done"', { kind: 'notify', message: ['Done'] }],
  ['@fail("why")', { kind: 'fail', message: ['why'] }],
  [
    '@review(timeout=2h, fallback=auto-approve):"Ship?":note',
    { kind: 'checkpoint', prompt: ['Ship?'], timeoutMs: 7_200_000, fallback: 'auto-approve' },
  ],
  ['@review:note', { kind: 'checkpoint', name: '@review', prompt: [], capture: 'note' }],
  [
    '@ask-human(choices=["eu", "us"], default="eu", secret=true):"Where?"',
    { kind: 'ask', choices: [['eu'], ['us']], default: ['eu'], secret: true },
  ],
  ['@ask-human(fields={n: number}):"How many?"', { fields: { n: { type: 'number' } } }],
])('%j', (text, step) => {
  expect(compiledOf(text, around).body.items).toMatchObject([step]);
});

test.each([
  ['Explore:where', 'Explore', 'Explore', 'where'],
  ['orchestration:Explore', 'orchestration:Explore', 'Explore', undefined],
  ['orchestration:auditor:out', 'orchestration:auditor', 'auditor', 'out'],
  ['acme:linter', 'acme:linter', 'acme:linter', undefined],
  ['acme:linter:out', 'acme:linter', 'acme:linter', 'out'],
  ['acme:auditor:"Go"', 'acme:auditor', 'auditor', undefined],
  ['acme:auditor', 'acme', 'acme', 'auditor'],
])('in %j, the name and the capture', (text, name, agent, capture) => {
  expect(nodesOf('agent', text, around).map((step) => [step.name, step.agent, step.capture])).toEqual([
    [name, agent, capture],
  ]);
});

test('the plan holds each agent that is used', () => {
  const text = `
    @define-agents {
      scan: {base: "Explore", prompt: "Find keys.", focus: ["env", "git"], format: "md", tools: "Read, Grep"},
      strict: {base: auditor, prompt: "Be strict."}
      unused: {},
    }
    $scan -> strict -> Codex -> local -> $fetcher -> code-reviewer`;
  const general = { base: 'general-purpose', readOnly: false, instructions: [] };
  expect(compiledOf(text, around).agents).toEqual({
    $scan: {
      name: '$scan',
      origin: 'temporary',
      base: 'Explore',
      readOnly: true,
      tools: ['Read', 'Grep'],
      instructions: ['Find keys.\n\nfocus:\n- env\n- git\n\nformat: md'],
    },
    $strict: {
      ...general,
      name: '$strict',
      origin: 'temporary',
      model: 'opus',
      tools: ['Read'],
      instructions: ['Audit {all}.\n\nBe strict.'],
    },
    codex: { ...general, name: 'codex', origin: 'program', runner: 'codex' },
    local: { ...general, name: 'local', origin: 'endpoint', runner: 'local' },
    $fetcher: {
      ...general,
      name: '$fetcher',
      origin: 'role',
      instructions: ['Your role in this workflow: fetcher.'],
    },
    'code-reviewer': {
      name: 'code-reviewer',
      origin: 'built-in',
      base: 'code-reviewer',
      readOnly: true,
      instructions: [],
    },
  });
});

test('names that JavaScript objects have are ordinary names', () => {
  const flow = compiledOf(
    'constructor:__proto__ -> __proto__:"{__proto__.constructor} {__proto__.__proto__}"',
  );
  expect(Object.keys(flow.agents)).toEqual(['constructor', '__proto__']);
  expect(JSON.stringify(flow.body.items[0])).toContain(
    '"fields":{"constructor":{"type":"any"},"__proto__":{"type":"any"}}',
  );
  expect(problemsOf('@stop(constructor=1)')).toEqual([
    '1:7 error: `@stop` has no option `constructor`; `@stop` takes no options',
  ]);
});

test.each([
  ['scan -> push -> code -> Plans', undefined],
  ['Exlpore', '1:1 error: nothing is named `Exlpore`; did you mean `Explore`?'],
  ['auditer:"x"', '1:1 error: nothing is named `auditer`; did you mean `auditor`?'],
  ['$scanner := {}\n$scaner', '2:1 error: nothing is named `$scaner`; did you mean `$scanner`?'],
  ['@ask-humn(default=x)', '1:1 error: nothing is named `@ask-humn`; did you mean `@ask-human`?'],
  ['$a := {}\n$a := "x"\n$a', '2:1 error: `a` is already defined on line 1; rename or remove one of the two'],
  [
    'Plan(timeout=30)',
    '1:14 error: `timeout` cannot be `30`; expected a time such as `30s`, `20m` or `1h30m`',
  ],
  ['Plan(retry=1, retry=2)', '1:15 error: `retry` is given twice; remove one'],
  [
    'Bash(model=opus):"ls"',
    '1:6 error: `Bash` has no option `model`; `Bash` takes `timeout`, `retry`, `stdin`, `cwd`, `env` and `sandbox`',
  ],
  [
    'Plan(model="{{M}}")',
    '1:12 error: `model` must be known before the run, so it cannot use a variable or a parameter; write the value itself',
  ],
  [
    'Plan(output={n: int})',
    '1:17 error: `int` is not a shape; use `string`, `number`, `boolean`, `any`, `"a"|"b"`, `[shape]` or `{field: shape}`',
  ],
  [
    '@ask-human(choices=[a, b], default=c)',
    '1:11 error: the default `c` is not one of the choices; use `a` or `b`',
  ],
  ['@wait', '1:1 error: `@wait` is incomplete; write `@wait("10m")`'],
  ['mcp:github', '1:1 error: `mcp:github` is incomplete; write `mcp:server:tool(argument="…")`'],
])('%j', (text, error) => {
  expect(problemsOf(text, around)).toEqual(error ? [error] : []);
});

test.each([
  ['1h30m', 5_400_000],
  ['10 minutes', 600_000],
  ['1.5s', 1500],
  ['30', undefined],
  ['5 parsecs', undefined],
  ['', undefined],
])('the duration %j', (text, ms) => expect(parseDuration(text)).toBe(ms));
