import { type Execution, failedBlock, placesIn, telling } from '../../dashboard/page/run/standing';
import { compile } from '../../dsl';
import { walk } from '../../dsl/walk';
import type { StepRecord } from '../../index';
import { keptMs, withoutBreaks } from '../../record/breaks';

/** Each of `ran` is a step's text, its status, and perhaps the start of its id. */
function standing(text: string, ...ran: string[]) {
  const { body } = compile({ file: 'a.flow', text }).compiled!;
  const steps = ran.map((one) => {
    const [command, status, prefix = ''] = one.split(' ');
    const { id } = [...walk(body)].find((node) => node.kind === 'command' && node.script === command)!;
    return { id: prefix + id, node: id, status } as Execution;
  });
  return telling(steps, placesIn(body))?.status;
}

test.each([
  ['an item fails before another passes', 'Bash:"a"', ['a failed 1.0/', 'a passed 1.1/'], 'failed'],
  ['an item is rejected', 'Bash:"a"', ['a rejected 1.0/', 'a passed 1.1/'], 'rejected'],
  ['an item passes its retry', 'Bash:"a"', ['a failed 1.0/', 'a passed 1.1/', 'a passed 1.0/'], 'passed'],
  ['all items pass in the next pass', 'Bash:"a"', ['a failed 1.1/', 'a passed 1~2.0/'], 'passed'],
  ['an inner item fails', 'Bash:"a"', ['a failed 1.0/2.0/', 'a passed 1.1/2.0/'], 'failed'],
  ['a branch fails', '[ Bash:"a" || Bash:"b" ]', ['a failed', 'b passed'], 'failed'],
  ['a failure is dealt with', 'Bash:"a" (if failed)~> Bash:"b"', ['a failed', 'b passed'], 'passed'],
  ['only a clean-up follows', 'defer() => [ Bash:"b" ] -> Bash:"a"', ['a failed', 'b passed'], 'failed'],
  ['another branch wins', 'race() => [ Bash:"a" || Bash:"b" ]', ['b passed', 'a failed'], 'passed'],
  ['a loser is cancelled', 'race() => [ Bash:"a" || Bash:"b" ]', ['a passed', 'b cancelled'], 'passed'],
])('a box when %s', (_, text, ran, status) => {
  expect(standing(text, ...ran)).toBe(status);
});

test.each([
  ['->', 2, 'worktree', 'work-1 was not merged', 1],
  ['->', 3, 'worktree', 'no room', 2],
  // The second may have failed to merge, or the third to open.
  ['->', 2, 'worktree', 'no room', undefined],
  ['||', 3, 'worktree', 'It is kept on work-0.', 0],
  ['||', 3, 'worktree', 'no room', undefined],
  ['->', 2, 'Bash', 'work-1', undefined],
])(
  'of three worktrees joined by %s, after %i steps, "%s: %s" is laid at %s',
  (join, ran, step, message, at) => {
    const text = `[ ${Array(3).fill('worktree() => [ Bash:"a" ]').join(` ${join} `)} ]`;
    const { body } = compile({ file: 'a.flow', text }).compiled!;
    const idsOf = (kind: string) => [...walk(body)].filter((node) => node.kind === kind).map(({ id }) => id);
    const steps = idsOf('command')
      .slice(0, ran)
      .map((node, index) => ({ node, status: 'passed', branch: `work-${index}` }) as Execution);
    const block = failedBlock({ status: 'failed', error: { step, message } }, steps, body);
    expect(block).toBe(at === undefined ? undefined : idsOf('worktree')[at]);
  },
);

test('the nights between a run and its resumes are no part of its time', () => {
  const at = (seconds: number) => new Date(seconds * 1000).toISOString();
  const step = (id: string, start: number, seconds: number, kept = true) =>
    ({ id, startedAt: at(start), ms: seconds * 1000, kept }) as StepRecord;
  const steps = [step('a', 0, 10), step('beside', 2, 3), step('b', 40_000, 5), step('c', 90_001, 1, false)];
  const starts = withoutBreaks(steps, at(90_000)).map(({ startedAt }) => startedAt);
  expect(starts).toEqual([89_985, 89_987, 89_995, 90_001].map(at));
  expect(keptMs(steps, at(90_000))).toBe(15_000);
});
