import { join } from 'node:path';
import { KEYS, onTerminal } from '../support/terminal';
import { CLI, type Folder, REPOSITORY, until, useWorld } from '../support/world';

const world = useWorld();

const flowOf = (steps: string) =>
  `---\nname: greet\ndescription: Greet someone\n---\n$poet := {prompt: "You rhyme."}\n${steps}\n`;
const STEPS = '$poet:"Greet {{WHO}}":verse -> Bash:"echo {verse} > greeting.txt"';
const TEST = '---\nflow: ./greet.flow\nparams: {WHO: Ada}\nexpect: {path: [$poet, Bash]}\n---\n';
const GOOD = { name: 'greet', flow: flowOf(STEPS), test: TEST };

/** Gives these drafts in turn, and repeats the last. Returns the prompts that asked for them. */
function writes(...drafts: object[]) {
  const prompts: string[] = [];
  world.model.script = ({ prompt }) => {
    if (prompt.includes('list up to four questions'))
      return { json: { questions: [{ question: 'How formal?', options: ['Warm', 'Formal'] }] } };
    if (!prompt.includes('Write a flow and its test')) return 'Hello there';
    return { json: drafts[prompts.push(prompt) - 1] ?? drafts.at(-1) };
  };
  return prompts;
}

async function converse(folder: Folder, args: string[], ...exchanges: [shown: string, answer: string][]) {
  const { output, ended } = folder.spawn(process.execPath, [CLI, 'create', ...args]);
  let seen = 0;
  for (const [shown, answer] of exchanges) {
    await until(() => output.stderr.includes(shown, seen));
    seen = output.stderr.length;
    expect((await folder.tenuto('answer', 'last', answer)).code).toBe(0);
  }
  return ended;
}

test('diagnostics and test failures go back to the model, and the result can be run at once', async () => {
  const prompts = writes(
    { ...GOOD, flow: flowOf(STEPS.replace('->', '')) },
    { ...GOOD, test: TEST.replace('$poet, Bash', 'Bash') },
    { ...GOOD, name: '../outside' },
    GOOD,
  );
  const folder = world.folder();
  const terminal = onTerminal(folder, 'create', 'greet someone in verse');
  await terminal.when('Something else', KEYS.down + KEYS.enter);
  await terminal.when('Change it', KEYS.enter);
  expect(terminal.screen()).toMatch(/● \$poet .*→ verse\n\s*● Bash/);
  await terminal.when('WHO:', `Ada${KEYS.enter}`);
  await terminal.when('Keep a temporary agent', KEYS.enter);
  expect(await terminal.exited).toBe(0);

  expect(prompts).toEqual([
    expect.stringContaining('How formal? Warm'),
    expect.stringMatching(/<problems>.*workflows\/greet\.flow:6:/s),
    expect.stringContaining('its test fails'),
    expect.stringContaining('`name` must be'),
  ]);
  expect(folder.read('workflows/greet.flow')).toBe(GOOD.flow);
  expect(folder.read('greeting.txt')).toBe('Hello there\n');
  expect((await folder.tenuto('test')).code).toBe(0);
});

test('a flow that never compiles is not saved', async () => {
  const prompts = writes({ ...GOOD, flow: '[ Bash:"true"' });
  const folder = world.folder();
  const { code, stderr } = await folder.tenuto('create', 'greet', '--headless', '--then', 'save');
  expect({ code, drafts: prompts.length, saved: folder.has('workflows') }).toEqual({
    code: 1,
    drafts: 5,
    saved: false,
  });
  expect(stderr).toContain('never closed');
});

test('to schedule a flow, it asks when', async () => {
  const prompts = writes(GOOD, { ...GOOD, flow: flowOf(`@schedule("0 8 * * *")\n${STEPS}`) });
  const folder = world.folder();
  const { stdout } = await converse(
    folder,
    ['greet'],
    ['How formal?', 'Warm'],
    ['What now?', 'Schedule'],
    ['When should it run?', 'at eight'],
    ['What now?', 'Schedule'],
    ['WHO:', 'Ada'],
  );
  expect(prompts[1]).toContain('Give it a @schedule: at eight');
  expect(stdout).toMatch(/scheduled as project\/greet: 0 8 \* \* \*/);
  expect(await folder.json('schedule', 'ls')).toHaveLength(1);
});

describe('--edit', () => {
  const EDITED = { ...GOOD, flow: GOOD.flow.replace('You rhyme.', 'You write haiku.') };
  const windows = (text: string) => text.replaceAll('\n', '\r\n');

  test("it shows the difference, and keeps the file's line ends", async () => {
    writes(EDITED);
    const folder = world.folder({
      'workflows/greet.flow': windows(GOOD.flow),
      'workflows/greet.flow.test': windows(TEST),
    });
    const { stderr } = await converse(folder, ['--edit', 'greet', 'use haiku'], ['What now?', 'Save']);
    expect(stderr).toMatch(
      /-\$poet := \{prompt: "You rhyme."\}\n\s*\+\$poet := \{prompt: "You write haiku."\}/,
    );
    expect(stderr).toMatch(/Changes to its test:\s*\(none\)/);
    expect(folder.read('workflows/greet.flow')).toBe(windows(EDITED.flow));
  });

  test('it does not overwrite what was changed meanwhile', async () => {
    const folder = world.folder({ 'greet.flow': GOOD.flow });
    world.model.script = () => folder.write({ 'greet.flow': 'Bash:"mine"' }) && { json: EDITED };
    const { code, stderr } = await folder.tenuto(
      'create',
      '--edit',
      'greet.flow',
      'use haiku',
      '--then',
      'save',
    );
    expect({ code, text: folder.read('greet.flow') }).toEqual({ code: 1, text: 'Bash:"mine"' });
    expect(stderr).toContain('greet.flow was written meanwhile');
  });
});

test('the script that measures it counts the flows that fit', async () => {
  writes({
    name: 'greet',
    flow: flowOf('[ $poet || Bash:"true" ]'),
    test: TEST.replace('params: {WHO: Ada}\n', ''),
  });
  const folder = world.folder().withEnv({ TMPDIR: world.root });
  const { stdout } = await folder.spawn(process.execPath, [
    join(REPOSITORY, 'scripts', 'measure-create.js'),
    '3',
  ]).ended;
  expect(stdout).toContain('Saved: 3 of 3. At the first draft: 3 of 3. Fitting: 1 of 3.');
});
