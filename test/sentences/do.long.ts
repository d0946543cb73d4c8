import type { RunHandle } from '../../index';
import { KEYS, onTerminal } from '../support/terminal';
import { until, useWorld } from '../support/world';

const world = useWorld();

const BLANK = { reason: 'It is small.', flow: '', params: [], run: '', question: '', step: '', text: '' };

/** The model reads the sentence in these ways, in turn. Returns the prompts that asked it to. */
function reads(...intents: object[]) {
  const prompts: string[] = [];
  world.model.script = ({ prompt }) =>
    prompt.includes('<sentence>')
      ? { json: { ...BLANK, ...intents[prompts.push(prompt) - 1] } }
      : `Did: ${prompt}`;
  return prompts;
}

const start = (flow: string, params: Record<string, string>) => ({
  action: 'start',
  flow,
  params: Object.entries(params).map(([name, value]) => ({ name, value })),
});

async function waiting() {
  const project = world.project();
  reads();
  const handle = await project.start(
    'Explore:"Look at {{AREA}}":facts -> Plan:"Plan from {facts}":plan -> @review:"Build it?" -> Bash:"touch built"',
    {
      params: { AREA: 'billing' },
    },
  );
  const question = (await handle.nextQuestion())!;
  return { project, handle, about: { run: handle.id, question: question.id } };
}

const openQuestions = async (handle: RunHandle) => (await handle.status()).questions.map(({ id }) => id);

test('it says which flow and why, and the person can pick another first', async () => {
  const prompts = reads(
    start('quik', {}),
    start('lite-plan', { TASK: 'rename the flag' }),
    start('quick', { TASK: 'rename the flag' }),
  );
  const terminal = onTerminal(world.project(), 'do', 'rename the flag');
  await terminal.when('Say more', KEYS.down + KEYS.enter);
  expect(terminal.screen()).toMatch(/Run lite-plan \(light\)\. It is small\.\s+TASK: rename the flag/);
  const names: string[] = JSON.parse(/<flows>(.*)<\/flows>/.exec(prompts[0]!)![1]!).map(
    ({ name }: { name: string }) => name,
  );
  await terminal.when(/Which flow\?.*lite-plan/s, KEYS.down.repeat(names.indexOf('quick')) + KEYS.enter);
  await terminal.when(/Run quick.*Say more/s, KEYS.enter);
  expect(await terminal.exited).toBe(0);
  expect(terminal.screen()).toContain('Did: rename the flag');
  expect(prompts[1]).toContain('did you mean `quick`?');
  expect(names.indexOf('quick')).toBeLessThan(names.indexOf('idea-to-ship'));
});

test('named agents work in a pipeline, and a command that the sentence lacks is refused', async () => {
  const prompts = reads(
    start('test-fix', { TEST_COMMAND: 'touch invented' }),
    start('pipeline', { TASK: 'search', AGENTS: 'Claude: design; claude: build' }),
  );
  const project = world.project();
  const { code, stdout, stderr } = await project.tenuto(
    'do',
    '--yes',
    'Claude designs search, then Claude builds it',
  );
  expect({ code, invented: project.has('invented') }).toEqual({ code: 0, invented: false });
  expect(prompts[1]).toContain('must be quoted from the sentence');
  expect(stderr).toContain('Run pipeline (medium). It is small.');
  expect(stdout).toMatch(/Your part: design.*Your part: build/s);
});

test('"go ahead" and "resume the last run" need no model', async () => {
  const project = world.project().withEnv({ ANTHROPIC_API_KEY: undefined });
  const handle = await project.start('@review -> Bash:"cat needed"');
  await handle.nextQuestion();
  expect((await project.tenuto('do', 'Go ahead!')).stdout).toBe(`Approve review-1 of ${handle.id}.\n`);
  expect((await handle.result()).status).toBe('failed');
  expect((await project.json('status', 'last')).id).toBe(handle.id);
  expect((await project.tenuto('do', 'go ahead')).stderr).toContain('no run of this project waits for you');
  project.write({ needed: 'there' });
  expect(await project.tenuto('do', 'resume the last run')).toMatchObject({ code: 0, stdout: 'there\n' });
});

test('an unclear sentence is asked about, also when the model takes it for a yes', async () => {
  const { project, handle, about } = await waiting();
  reads({ action: 'unclear', text: 'Do you mean the plan?' }, { action: 'approve', ...about });
  const unclear = await project.tenuto('do', '--yes', '--headless', 'hmm, maybe');
  expect(unclear).toMatchObject({ code: 4, stderr: expect.stringContaining('Do you mean the plan?') });
  await project.tenuto('answer', 'last', 'I suppose');
  const asking = await project.client().find('last');
  await until(async () => (await asking.status()).questions[0]?.prompt.startsWith('Approve review-1'));
  await project.tenuto('answer', 'last', 'Cancel');
  await asking.result();
  expect(await openQuestions(handle)).toEqual(['review-1']);
});

test('"this direction is wrong" has the work redone, or goes further back', async () => {
  const { project, handle, about } = await waiting();
  reads({ action: 'back', ...about });
  await project.tenuto('do', 'this direction is wrong');
  await until(async () => (await openQuestions(handle))[0] === 'review-2');
  expect(world.model.requests.at(-1)!.prompt).toContain('this direction is wrong');

  reads({ action: 'back', ...about, question: 'review-2', step: (await handle.status()).steps[0]!.id });
  world.model.requests.length = 0;
  expect((await project.tenuto('do', '--yes', '--headless', 'start over')).code).toBe(4);
  expect(world.model.requests.slice(1).map(({ prompt }) => prompt.slice(0, 9))).toEqual([
    'Look at b',
    'Plan from',
  ]);
  expect(project.has('built')).toBe(false);
});

test('"just start coding" hands what is known to one agent, and approves nothing', async () => {
  const { project, handle, about } = await waiting();
  reads({ action: 'skip', ...about });
  const { stdout } = await project.tenuto('do', '--yes', 'just start coding');
  expect(stdout).toMatch(/<AREA>\nbilling\n.*<plan>\nDid: Plan from/s);
  expect((await handle.status()).status).toBe('cancelled');
  expect(project.has('built')).toBe(false);
});
