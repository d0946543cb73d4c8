import { fails, run } from './run';

const calling = (inner: string, flow = '@call:inner:out -> next', setup = {}) =>
  run(flow, { flows: { inner }, ...setup });

test('a called flow takes arguments and gives its last output', async () => {
  const flow = 'get:"Get":x -> @call:inner(FILES="{x}"):out -> next:"Go"';
  const { path, prompts, vars } = await calling('use:"{{FILES}} {{LIMIT:3}}"', flow, {
    mocks: { x: ['a'], use: 'U' },
  });
  expect(path).toBe('get use next');
  expect(prompts('use')).toEqual(['["a"] 3']);
  expect(prompts('next')).toEqual(['<previous_step>\nU\n</previous_step>\n\nGo']);
  expect(vars).toEqual({ x: ['a'], out: 'U' });
});

test('it has its own variables, parameters and context', async () => {
  const flow = 'outer:"{{ENV}}":x -> @call:inner -> use:"{x}"';
  const { prompts } = await calling('first:"Go" -> second:"{{ENV:dev}}":x', flow, {
    params: { ENV: 'live' },
    mocks: { outer: 'outer', first: '', second: 'inner' },
  });
  expect(['first', 'second', 'use'].flatMap(prompts)).toEqual(['Go', 'dev', 'outer']);
});

test('@stop ends only the called flow', async () => {
  expect(await calling('a -> [ (if passed)~> @stop ] -> b', undefined, { mocks: { a: 'A' } })).toMatchObject({
    path: 'a @stop next',
    vars: { out: 'A' },
  });
});

test.each([
  ['a', 'a:failed'],
  ['@fail:"No"', '@fail:failed'],
  ['@try(max=1) -> a (if failed)~> @try', 'a:failed'],
])('the failure of %s fails the call, and the caller can handle it', async (inner, path) => {
  const setup = { mocks: { a: fails() } };
  expect(await calling(inner, undefined, setup)).toMatchObject({ status: 'failed', path });
  expect(await calling(inner, '@call:inner (if failed)~> recover', setup)).toMatchObject({
    status: 'completed',
    path: `${path} recover`,
  });
});

test('a rejection inside rejects the run', async () => {
  expect((await calling('@review', undefined, { mocks: { '@review': fails() } })).status).toBe('rejected');
});

test('an undecidable condition fails the caller too, whatever failed beside it', async () => {
  const inner = '@fail:"No" || [Bash:"count":n (if n > 1)~> a]';
  expect(await calling(inner, '@call:inner (if failed)~> recover')).toMatchObject({
    status: 'failed',
    error: { step: '(if n > 1)' },
  });
});
