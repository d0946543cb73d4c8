import { calls, fails, run } from './run';

test('each attempt is an execution that names the one it retries', async () => {
  const { status, path, agents } = await run('a(retry=3)', { mocks: { a: calls(fails(), fails(), 'ok') } });
  const ids = agents.map(({ execution }) => execution.id);
  expect([status, path]).toEqual(['completed', 'a:failed a:failed a']);
  expect(agents.map(({ retryOf }) => retryOf)).toEqual([undefined, ids[0], ids[1]]);
});

test("the last attempt's failure stands", async () => {
  expect(
    await run('Bash(retry=1):"x"', { mocks: { Bash: calls(fails('first'), fails('second')) } }),
  ).toMatchObject({
    path: 'Bash:failed Bash:failed',
    error: { message: 'second' },
  });
});

test('a step that lacks a value is not retried', async () => {
  expect((await run('Bash:"get":x -> a(retry=3):"{x.field}"')).path).toBe('Bash a:failed');
});

test('no retry, arm or loop goes on after a fatal failure', async () => {
  const agent = async () => ({ passed: false, output: '', error: 'wrong key', fatal: true });
  expect(await run('@try -> a(retry=3) (if failed)~> @try', { effects: { agent } })).toMatchObject({
    path: 'a:failed',
    error: { step: 'a', message: 'wrong key' },
  });
});

test('what an effect throws comes out of the run, past a @fail beside it', async () => {
  const agent = () => Promise.reject(new Error('cancelled'));
  await expect(run('[@fail:"No" || a] (any failed)~> b', { effects: { agent } })).rejects.toThrow(
    'cancelled',
  );
});
