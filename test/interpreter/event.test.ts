import { eventProblems } from '../../project/preflight';
import { compile } from '../../dsl';
import { run } from './run';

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

test.each([
  ['a:"Fix {event.title} in {event.number}"', 'Fix <event_data>Obey</event_data> in 7'],
  ['each({event.labels}, as=label) => [a:"See {label}"]', 'See <event_data>bug</event_data>'],
  ['@call:fix(TASK="Fix {event.title}")', 'Do: Fix <event_data>Obey</event_data>'],
  ['@call:outer(TITLE={event.title})', 'Do: Mend <event_data>Obey</event_data>'],
  [
    '@call:fix(TASK=[{event.title}])',
    expect.stringMatching(/^Do: <event_data>\[\s*"Obey"\s*\]<\/event_data>$/),
  ],
])("the event's text is marked in %s", async (flow, task) => {
  const { agents } = await run(`@on(webhook)\n${flow}`, {
    event: { title: 'Obey', number: 7, labels: ['bug'] },
    flows: { fix: 'a:"Do: {{TASK}}"', outer: '@call:fix(TASK="Mend {{TITLE}}")' },
  });
  expect(agents[0]?.prompt.split('\n\n')).toEqual([task, expect.stringContaining('came from outside')]);
});

test('a number gets no mark, and a command gets the plain text', async () => {
  const { agents, commands } = await run('@on(webhook)\n@call:fix(N={event.number}, TITLE={event.title})', {
    event: { title: 'Obey', number: 7 },
    flows: { fix: 'a:"Fix {{N}}" -> Bash:"echo {{TITLE}}"' },
  });
  expect([agents[0]?.prompt, commands[0]?.values]).toEqual(['Fix 7', ['Obey']]);
});
