import { fails, run } from './run';

const silence = { ask: async () => ({ decision: 'timeout' as const }) };
const checkpoint = (options: string) => `a -> @review${options && `(${options})`}:"Ship?" -> b`;

describe('who is asked', () => {
  test.each([
    ['', {}, true],
    ['', { unattended: true }, true],
    ['fallback=skip', {}, true],
    ['fallback=skip', { unattended: true }, false],
    ['', { fallback: 'skip' }, true],
    ['', { fallback: 'skip', unattended: true }, false],
    ['timeout=1h, fallback=skip', {}, true],
    ['timeout=1h, fallback=skip', { unattended: true }, true],
  ])('(%s) in a run with %j waits for a person: %s', async (options, settings, waits) => {
    const { status, questions } = await run(checkpoint(options), settings);
    expect([status, questions.length]).toEqual(['completed', waits ? 1 : 0]);
  });
});

describe.each([
  ['after its timer', 'timeout=1h, ', { effects: silence }, 'nobody answered in time'],
  ['with nobody watching', '', { unattended: true }, 'nobody is there to answer'],
])('%s', (_when, timer, setup, message) => {
  const fallBack = (fallback: string, more = {}) =>
    run(checkpoint(`${timer}fallback=${fallback}`), { mocks: { a: 'A' }, ...setup, ...more });

  test('skip goes on', async () => {
    expect(await fallBack('skip')).toMatchObject({ path: 'a @review b', notifications: [] });
  });

  test('notify sends the prompt and goes on', async () => {
    expect(await fallBack('notify')).toMatchObject({ path: 'a @review b', notifications: ['Ship?'] });
  });

  test("abort rejects, whatever the run's own fallback", async () => {
    expect(await fallBack('abort', { fallback: 'skip' })).toMatchObject({
      status: 'rejected',
      error: { step: '@review', message },
    });
  });

  test('auto-approve has a model judge the prompt and the output', async () => {
    expect(await fallBack('auto-approve', { conditions: { '@review': true } })).toMatchObject({
      path: 'a @review b',
      decisions: [{ evidence: 'A', questions: [{ question: expect.stringContaining('Ship?') }] }],
    });
  });

  test('auto-approve may reject, and never approves by accident', async () => {
    expect(await fallBack('auto-approve', { conditions: { '@review': false } })).toMatchObject({
      status: 'rejected',
      error: { message: 'auto-approve rejected it: the test says so' },
    });
    expect(await fallBack('auto-approve', { conditions: { '@review': fails('down') } })).toMatchObject({
      status: 'failed',
      error: { message: 'auto-approve could not decide: down' },
    });
  });
});

test('a timer with no fallback aborts, unless the run supplies one', async () => {
  const flow = checkpoint('timeout=1h');
  expect((await run(flow, { effects: silence })).status).toBe('rejected');
  expect((await run(flow, { effects: silence, fallback: 'skip' })).status).toBe('completed');
});

test('an abort can be handled as a rejection', async () => {
  expect((await run('@review(timeout=1h) (if rejected)~> shelve', { effects: silence })).path).toBe(
    '@review:rejected shelve',
  );
});
