import MarkdownIt from 'markdown-it';
import { markdownOf } from '../../features/events/ci/markdown';
import { markOf } from '../../features/events/github/mark';
import type { Run } from '../../protocol/run';

/** A run with `text` wherever a flow, a model or a command may write. */
function summary(text: string, count = 1, shell = {}) {
  const many = (make: (index: number) => object) => Array.from({ length: count }, (_, index) => make(index));
  const run = {
    id: text,
    flow: text,
    status: 'failed',
    startedAt: '2026-01-01T00:00:00Z',
    endedAt: '2026-01-01T00:01:00Z',
    usage: { costUsd: 0.001 },
    steps: many((node) => ({
      node: `${node}`,
      name: text,
      capture: 'x',
      status: 'passed',
      ms: 5,
      costUsd: 1,
    })),
    questions: many(() => ({ id: text, prompt: text })),
    error: { step: text, message: text },
    output: text,
  };
  return markdownOf(run as Run, { shell, dotenv: { DB_PASSWORD: 'from-the-file' } });
}

/** The page, without what stands in code. */
const frame = (markdown: string) =>
  new MarkdownIt({ html: true, linkify: true })
    .render(markdown)
    .replace(/<code[^>]*>[^<]*<\/code>/g, '<code/>');

test.each([
  '@olivia #1 https://example.com ![x](https://example.com/x.png)',
  '</code></pre><img src=x> <!--',
  '` @a `` @b\n```\n# Heading\n````\n~~~',
  'a | b \\| c \\',
  '\r\n\r\n    x\r[link](y)',
  `${'`'.repeat(300)} @a`,
])('%j stays text', (text) => {
  expect(frame(summary(text))).toBe(frame(summary('plain')));
});

test.each(['x', '`', '😀', '`x\n'])('a huge run of %j fits a comment', (piece) => {
  const text = summary(`start${piece.repeat(25_000)}end`, 70);
  expect(Buffer.byteLength(text)).toBeLessThan(65_536);
  expect(text).toMatch(/10 earlier steps[^]*start[^]*left out[^]*end/);
  expect(text).not.toContain('\ufffd');
});

test('secrets are hidden, also with a colour in them', () => {
  const printed = `made-up\x1b[1m-key from-the-file ghp_${'a'.repeat(36)} postgres://me:hunter2@db visible`;
  const text = summary(printed, 1, { SERVICE_API_KEY: 'made-up-key' });
  expect(text).not.toMatch(/made-up|from-the-file|ghp_|hunter2/);
  expect(text).toContain('visible');
});

test('so are the ends of a secret that a label has cut', () => {
  const text = summary('use made-up-k…at-is-long, wait… done', 1, { API_KEY: 'made-up-key-that-is-long' });
  expect(text).toContain('use [secret]…[secret], wait… done');
  expect(text).not.toMatch(/made-up|is-long/);
});

test('a summary sets off no trigger', () => {
  expect(markOf(summary('/agent'))).toBe('summary');
});
