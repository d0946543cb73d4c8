import { listFlows } from '../../index';
import { repository } from '../plans/support';
import { type ModelRequest, sampleOf } from '../support/model-service';
import { type Folder, REPOSITORY, useWorld } from '../support/world';

const world = useWorld();

const TESTS = { 'package.json': JSON.stringify({ scripts: { test: 'test -e feature.txt' } }) };

/** An agent that may write makes the tests pass, unless it was asked for a failing one. */
function agent({ body, prompt, turn }: ModelRequest) {
  const mayWrite = body.tools?.some(({ name }) => name === 'write');
  const file = prompt.includes('no code that makes them pass') ? 'feature.test.txt' : 'feature.txt';
  if (mayWrite && turn === 1) return { tools: [{ name: 'bash', input: { command: `echo done > ${file}` } }] };
  const schema = body.output_config?.format?.schema;
  if (!schema) return 'A view.';
  const json = sampleOf(schema) as Record<string, unknown>;
  if ('blockers' in json) json.blockers = [];
  if ('must_fix' in json) json.must_fix = Array.isArray(json.must_fix) ? [] : '';
  return { json };
}

async function play(folder: Folder, flow: string, params: Record<string, string>) {
  const handle = await folder.client().start(flow, { params });
  const asked: string[] = [];
  for (let question; (question = await handle.nextQuestion());) {
    asked.push(question.prompt);
    await handle.answer(
      question.kind === 'approval' ? { decision: 'approve' } : { text: 'As you think best' },
    );
  }
  return { ...(await handle.result()), asked };
}

const CHANGING = [
  'quick',
  'lite-plan',
  'lite-fix',
  'multi-cli-plan',
  'pipeline',
  'together',
  'in-turns',
  'tdd',
  'test-fix',
  'debug',
];
const READING = ['brainstorm', 'side-by-side', 'code-review', 'security-audit', 'standup', 'triage'];

const bundled = listFlows(REPOSITORY).filter(({ origin, weight }) => origin === 'bundled' && weight);

let repo: ReturnType<typeof repository>;
beforeAll(() => void (repo = repository(world, TESTS)));
beforeEach(() => {
  world.model.script = agent;
  repo.git('clean', '--force');
});

test('every listed flow is played here, with the plans, with GitHub or with the real programs', () => {
  expect(bundled.map(({ name }) => name).sort()).toEqual(
    [...CHANGING, ...READING, 'idea-to-ship', 'feature', 'compete', 'issue-to-pr'].sort(),
  );
});

test.each([...CHANGING, ...READING])('%s', async (name) => {
  const needed = bundled
    .find((flow) => flow.name === name)!
    .params.filter((param) => param.default === undefined);
  const params = Object.fromEntries(
    needed.map((param) => [
      param.name,
      param.name === 'AGENTS' ? 'Claude: design; claude: build' : 'Add "it"; $(exit 1)',
    ]),
  );
  repo.write({ 'draft.txt': 'To review' });
  expect(await play(repo, name, params)).toMatchObject({ status: 'completed', error: null });
  expect(world.model.requests.length).toBeGreaterThan(0);
  expect(repo.has('feature.txt')).toBe(CHANGING.includes(name));
});

test('a review is not shown a tracked file that agents may not read', async () => {
  const own = repository(world, TESTS);
  own.write({ '.claude/settings.json': '{"permissions": {"deny": ["Read(./keys/**)"]}}' });
  own.write({ 'keys/live.txt': 'heron', 'open.txt': 'plover' });
  own.git('add', '.');
  expect(await play(own, 'code-review', { BASE: 'HEAD' })).toMatchObject({ status: 'completed' });
  const sent = JSON.stringify(world.model.requests);
  expect(sent).toContain('+plover');
  expect(sent).not.toContain('heron');
});

test("a test command of the person's own is run, and an agent that is missing is named", async () => {
  const { output } = await play(repo, 'test-fix', { TEST_COMMAND: 'echo "own $((1 + 1))"' });
  expect(output).toBe('own 2');
  const { error } = await play(repo, 'side-by-side', { TASK: 'Look', AGENTS: 'claude, Gemini' });
  expect(error!.message).toContain('Gemini cannot take part: `gemini` is not on the PATH');
});

test('idea-to-ship commits once it is approved, and a later run is given its learnings', async () => {
  const fresh = repository(world, TESTS);
  fresh.git('config', 'user.name', 'Test');
  fresh.git('config', 'user.email', 'test@example.com');
  const run = await play(fresh, 'idea-to-ship', { IDEA: 'Search' });
  expect(run).toMatchObject({ error: null, output: expect.stringMatching(/^Committed \w+ sample/) });
  expect(run.asked).toContainEqual(expect.stringContaining('Several reviewers share a concern'));
  expect(run.asked.filter((prompt) => prompt.includes('Commit this?'))).toHaveLength(1);
  expect(fresh.git('show', '--name-only', '--format=')).toBe('feature.txt');
  expect(fresh.git('status', '--porcelain')).toBe('');

  world.model.requests.length = 0;
  await play(fresh, 'stage-fields', { IDEA: 'More search' });
  expect(world.model.requests[0]!.prompt).toMatch(/<learnings>\s*## \d{4}-.*sample/s);
}, 240_000);

test('with no agent at all, a stage is handed to the person', async () => {
  const run = await play(repo.withEnv({ ANTHROPIC_API_KEY: undefined }), 'stage-plan', { BRIEF: 'Search' });
  expect(run.output).toMatchObject({ from: 'plan', status: 'ok', artifact: 'As you think best' });
});
