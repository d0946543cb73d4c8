import { fails, run } from './run';

const ask = (options: string, setup = {}) => run(`@ask-human(${options}):"Region?":x -> next`, setup);
const silence = { mocks: { x: { $timeout: true } } };

test('the question carries its choices and its default, with values put in', async () => {
  const options = 'choices=["{{HOME_REGION:eu}}", "us"], default="{{HOME_REGION:eu}}"';
  expect(await ask(options, { mocks: { x: 'us' } })).toMatchObject({
    vars: { x: 'us' },
    questions: [{ kind: 'text', prompt: 'Region?', choices: ['eu', 'us'], default: 'eu', canRetry: false }],
  });
});

test("a form's answer has fields", async () => {
  const flow = '@ask-human(fields={zone: string, size: number}):"Where?":x -> use:"{x.size} in {x.zone}"';
  expect((await run(flow, { mocks: { x: { zone: 'eu', size: 2 } } })).prompts('use')).toEqual(['2 in eu']);
});

test('a default is the fallback', async () => {
  expect((await ask('default="eu", timeout=1h', silence)).vars).toEqual({ x: 'eu' });
  expect(await ask('default="eu"', { unattended: true })).toMatchObject({ vars: { x: 'eu' }, questions: [] });
  expect(await ask('default=""', { unattended: true })).toMatchObject({ status: 'completed', questions: [] });
});

test('with no default, silence rejects unless a fallback goes on', async () => {
  expect((await ask('timeout=1h', silence)).status).toBe('rejected');
  expect(await ask('timeout=1h, fallback=notify', silence)).toMatchObject({
    status: 'completed',
    vars: { x: '' },
    notifications: ['Region?'],
  });
});

test("the run's fallback is for checkpoints only", async () => {
  expect((await ask('choices=["eu"]', { unattended: true, fallback: 'skip' })).questions).toHaveLength(1);
});

test('a person may decline', async () => {
  expect(await ask('default="eu"', { mocks: { x: fails('ask Kim') } })).toMatchObject({
    status: 'rejected',
    error: { step: '@ask-human', message: 'rejected: ask Kim' },
  });
});
