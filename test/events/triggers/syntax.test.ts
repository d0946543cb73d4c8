import { compiledOf, problemsOf } from '../../dsl/support';

test.each([
  ['file="./inbox/*.md"', { source: 'file', pattern: 'inbox/*.md', settleMs: 2000 }, 3],
  ['file="*.csv", settle=1m, concurrency=1', { source: 'file', pattern: '*.csv', settleMs: 60_000 }, 1],
  ['push="origin/main"', { source: 'push', branch: 'origin/main' }, 1],
  ['webhook, concurrency=10', { source: 'webhook' }, 10],
])('@on(%s)', (options, on, concurrency) => {
  const text = `@on(${options})\nBash:"true"\n`;
  expect(compiledOf(text).trigger).toEqual({ on, concurrency });
  expect(compiledOf(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(compiledOf(text));
});

test.each([
  ['file="../*.md"', 'inside the project'],
  ['file="/tmp/*.md"', 'inside the project'],
  ['push="release/*"', 'one branch'],
  ['webhook, concurrency=0', 'from 1 to 100'],
  ['webhook, settle=1s', 'settle'],
  ['webhook, push="main"', '@on'],
])('@on(%s) is refused', (options, words) => {
  expect(problemsOf(`@on(${options})\nBash:"true"`)).toEqual([expect.stringContaining(words)]);
});
