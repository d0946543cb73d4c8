import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fitWords, wrapWords } from '../../cli/terminal/layout';
import { excerptOf, reasonOf } from '../../display/excerpt';

/** What the real tool printed. */
const logOf = (tool: string) => readFileSync(join(__dirname, 'logs', `${tool}.txt`), 'utf8');
const excerpt = (log: string, room = 7) => excerptOf(log, room, (line) => wrapWords(line, 78));
const chatter = Array.from({ length: 50 }, (_, index) => `step ${index}`).join('\n');

test.each([
  [
    'jest',
    ['● cart › adds up the prices', 'Expected: 5', 'Received: 6', 'cart.test.js:4:24', '2 failed, 30 passed'],
  ],
  ['pytest', ['test_total', 'assert 6 == 5', 'test_cart.py:7', '2 failed, 30 passed']],
  ['go', ['cart_test.go:3: Total([2 3]) = 6, want 5', 'FAIL: TestTotal']],
  ['cargo', ['panicked at src/lib.rs:2:23', 'left: 6', 'right: 5', '20 passed; 1 failed']],
  ['tsc', ['cart.ts(2,50): error TS2322', "Type 'string' is not assignable", 'cart.ts(3,7)']],
])('seven rows say why %s failed', (tool, wanted) => {
  const rows = excerpt(logOf(tool));
  expect(rows.length).toBeLessThanOrEqual(7);
  for (const part of wanted) expect(rows.join('\n')).toContain(part);
  expect(rows.join('\n')).not.toMatch(/loading|error.case|error_\d|warning/);
});

test('a short log is whole, and one with no failure in it shows its end', () => {
  expect(excerpt('ok so far\n\nthen not')).toEqual(['ok so far', 'then not']);
  expect(excerpt(chatter, 2)).toEqual(['step 48', 'step 49']);
});

test('what Tenuto kept from a command is said, however long the log', () => {
  const advice = 'The sandbox does not let agents write /srv.';
  expect(excerpt(`${logOf('jest')}\n${advice}`).at(-1)).toBe(advice);
});

test('a reason is the cause and the line that says most', () => {
  expect(reasonOf(`exit code 1\n${chatter}\nTypeError: no cart\n${chatter}`)).toBe(
    'exit code 1\nTypeError: no cart',
  );
});

test('lines are wrapped and cut between words', () => {
  expect(wrapWords('  expected seventeen apples', 20)).toEqual(['  expected seventeen', '  apples']);
  expect(fitWords('expected seventeen apples', 16)).toBe('expected…');
  expect(fitWords('expected seventeen apples', 19)).toBe('expected seventeen…');
  expect(fitWords(`in ${'a/'.repeat(40)}`, 40)).toHaveLength(40);
});
