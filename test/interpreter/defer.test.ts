import { compile } from '../../dsl';
import { calls, fails, run } from './run';

const problems = (text: string) =>
  compile({ file: 'a.flow', text }).diagnostics.map(({ message }) => message);

test.each([
  ['a -> defer() => [x] -> b -> defer() => [y] -> c', {}, 'a b c y x', 'completed'],
  ['defer() => [x] -> b -> defer() => [y] -> c', { b: fails() }, 'b:failed x', 'failed'],
  ['defer() => [x] -> @review -> c', { '@review': fails() }, '@review:rejected x', 'rejected'],
  ['defer() => [x] -> @fail:"no"', {}, '@fail:failed x', 'failed'],
  ['defer() => [x] -> @stop', {}, '@stop x', 'completed'],
  ['defer() => [x] -> @stop', { x: fails() }, '@stop x:failed', 'failed'],
  ['[defer() => [x] -> a] -> b', {}, 'a x b', 'completed'],
  ['[defer() => [x] -> a] -> b', { x: fails() }, 'a x:failed', 'failed'],
  ['[defer() => [x] -> a] (if failed)~> b', { a: fails() }, 'a:failed x b', 'completed'],
  ['defer() => [x] -> defer() => [@stop] -> a -> b', {}, 'a b @stop x', 'completed'],
  ['defer() => [defer() => [y] -> x] -> a', {}, 'a x y', 'completed'],
  ['a\n(if passed)~>\n  b -> defer() => [x] ->\nc', {}, 'a b c x', 'completed'],
  ['defer() => [(if failed)~> undo] -> a', {}, 'a', 'completed'],
  ['defer() => [(if failed)~> undo] -> a', { a: fails() }, 'a:failed undo', 'failed'],
  ['each([1, 2], limit=1) => [defer() => [x] -> a] -> b', {}, 'a x a x b', 'completed'],
  [
    '@try(max=2) -> [defer() => [x] -> a (if failed)~> @try]',
    { a: fails() },
    'a:failed x a:failed x',
    'failed',
  ],
  ['race() => [a || [defer() => [x] -> @wait("1h")]] -> b', {}, 'a @wait:cancelled x b', 'completed'],
])('%s with %j', async (flow, mocks, path, status) => {
  expect(await run(flow, { mocks })).toMatchObject({ path, status });
});

test('a clean-up that fails neither skips the rest nor hides the first failure', async () => {
  const flow = 'defer() => [x] -> defer() => [y] -> defer() => [@fail:"z"] -> a';
  const failed = await run(flow, { mocks: { a: fails('first'), y: fails('second') } });
  expect(failed).toMatchObject({ path: 'a:failed @fail:failed y:failed x', error: { message: 'first' } });
  expect((await run(flow, { mocks: { y: fails() } })).error).toEqual({ step: '@fail', message: 'z' });
});

test('the output and the context pass a defer by', async () => {
  const { output, prompts } = await run('a -> defer() => [x] -> b', { mocks: { a: 'from a', b: 'from b' } });
  expect([output, prompts('b')[0]]).toEqual(['from b', expect.stringContaining('from a')]);
});

test('each pass of a loop is cleaned up with its own values', async () => {
  const { commands } = await run(
    '@try -> make:dir -> defer() => [Bash:"rm {dir}"] -> check (if failed)~> @try',
    {
      mocks: { make: calls('one', 'two'), check: calls(fails(), 'ok') },
    },
  );
  expect(commands.map(({ command }) => command)).toEqual(['rm two', 'rm one']);
});

test('a called flow cleans up before its caller goes on, and a worktree before it is merged', async () => {
  const mergeWorktree = jest.fn(async () => ({ passed: true, output: '' }));
  const command = jest.fn(async () => ({ passed: mergeWorktree.mock.calls.length === 0, output: '' }));
  const { path } = await run('worktree() => [defer() => [Bash:"x"] -> @call:inner -> b]', {
    flows: { inner: 'defer() => [y] -> @stop' },
    effects: { mergeWorktree, command },
  });
  expect([path, mergeWorktree.mock.calls.length]).toEqual(['@stop y b Bash', 1]);
});

test('a retry after the block does all of it again, since its resource is gone', async () => {
  const { path } = await run('[make -> defer() => [x] -> a] -> @review', {
    mocks: { '@review': calls({ $retry: 'again' }, '') },
  });
  expect(path).toBe('make a x @review:rejected make a x @review');
});

test.each([
  ['[defer() => [Plan] || Explore]', 'is a whole branch'],
  ['race() => [defer() => [Plan]]', 'is a whole branch'],
  ['[Plan -> defer() => [Plan]] -> Explore', 'runs at once'],
  ['defer() => [Plan]:out -> Explore', 'no output to capture'],
  ['defer() => [Plan:out] -> Explore:"{out}"', 'inside `defer`'],
  ['defer() => [Plan:"{out}"] -> Explore:out', 'line 1'],
  ['@try -> defer() => [Plan (if failed)~> @try] -> Explore', '@try'],
  ['defer(timeout=1m) => [Plan] -> Explore', 'timeout'],
  ['defer() -> Explore', 'defer(…) =>'],
  ['@wait-for -> Explore', '@wait-for'],
  ['@wait-for("a b")', 'name'],
  ['Plan:which -> @wait-for({which})', 'name'],
  ['@wait-for(ci):"text"', 'prompt'],
])('%s is reported', (flow, message) => {
  expect(problems(flow)).toEqual([expect.stringContaining(message)]);
});

test('a flow test mocks an event by its name, its capture or a time-out', async () => {
  const flow =
    '@wait-for(ci):ci -> race() => [@wait-for(stop) || @wait-for(go, timeout=1h)] -> @value:"{ci.url}"';
  const mocks = { ci: { url: 'u' }, stop: { $timeout: true } };
  expect(await run(flow, { mocks })).toMatchObject({
    output: 'u',
    path: '@wait-for @wait-for:cancelled @wait-for @value',
  });
  await expect(run(flow, { mocks: { ...mocks, go: { $timeout: true } } })).rejects.toThrow(
    'would wait for ever',
  );
});
