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

test('a merge that fails is laid at its worktree, and a step that fails at no block', () => {
  const text = 'worktree() => [ Bash:"a" ] -> worktree() => [ Bash:"b" ] -> worktree() => [ Bash:"c" ]';
  const { body } = compile({ file: 'a.flow', text }).compiled!;
  const idsOf = (kind: string) => [...walk(body)].filter((node) => node.kind === kind).map(({ id }) => id);
  const steps = idsOf('command')
    .slice(0, 2)
    .map((node) => ({ node, status: 'passed' }) as Execution);
  const at = (step: string) => failedBlock({ status: 'failed', error: { step, message: '' } }, steps, body);
  expect(at('worktree')).toBe(idsOf('worktree')[1]);
  expect(at('Bash')).toBeUndefined();
});

test('the nights between a run and its resumes are no part of its time', () => {
  const at = (seconds: number) => new Date(seconds * 1000).toISOString();
  const step = (id: string, start: number, seconds: number, kept = true) =>
    ({ id, startedAt: at(start), ms: seconds * 1000, kept }) as StepRecord;
  const steps = [step('a', 0, 10), step('beside', 2, 3), step('b', 40_000, 5), step('c', 90_001, 1, false)];
  const starts = withoutBreaks(steps, at(90_000)).map(({ startedAt }) => startedAt);
  expect(starts).toEqual([89_985, 89_987, 89_995, 90_001].map(at));
  expect(keptMs(steps, at(90_000))).toBe(15_000);
});
