import { eventProblems } from '../../client/preflight';
import { compile } from '../../dsl';

const HOOK = '@on(webhook)\nBash:"rm -r {event}"';

test.each([
  [HOOK, undefined, [`--event '{"body"`]],
  [HOOK, {}, []],
  ['@on(webhook)\nBash:"true"', undefined, []],
  ['@wait-for(ci):event -> Bash:"echo {event}"', undefined, []],
  ['@schedule("0 8 * * *")\n@call:hook', undefined, ['calls hook, which reads {event}']],
])('the start of %j with the event %j', (text, event, problems) => {
  const { compiled } = compile({ file: 'a.flow', text }, { flow: () => ({ file: 'hook.flow', text: HOOK }) });
  expect(eventProblems(compiled!, { event })).toEqual(
    problems.map((words) => expect.stringContaining(words)),
  );
});
