import { compile } from '../../dsl';
import type { Fact } from '../../record/rebuild/facts';
import { replay } from '../../record/rebuild/replay';

const began = (step: string, name = 'runCommand', input = {}): Fact => ({
  type: 'began',
  id: step,
  name,
  input: { context: { step, spool: `run/${step}` }, ...input },
});
const ended = (id: string, value: unknown = { passed: true, output: '' }): Fact => ({
  type: 'ended',
  id,
  end: { value },
});

/** `facts` is given the id of each command, by its text. */
async function statuses(text: string, facts: (id: (script: string) => string) => Fact[]) {
  const flow = compile({ file: 'test.flow', text }, {}).compiled!;
  const id = (script: string) =>
    new RegExp(`"id":"(\\d+)","at":{[^}]*},"name":"Bash","command":\\["${script}"`).exec(
      JSON.stringify(flow),
    )![1];
  const input = { plan: flow, params: {}, setting: { secrets: [] } };
  const { carried } = await replay(
    { id: 'run', flow: 'test', chain: 'run', startedAt: 0, input } as never,
    facts(id),
  );
  return carried.view!.steps.map(({ name, status }) => `${name} ${status}`);
}

test('a timer whose step has just lost its race wakes no other', async () => {
  const flow = '[ race() => [ Bash:"a" || @wait("5s") ] || [ @wait("1h") -> Bash:"deploy" ] ]';
  const steps = await statuses(flow, (id) => [
    began(id('a')),
    ended(id('a')),
    { type: 'timer', summary: '@wait', due: 5000 },
  ]);
  expect(steps.sort()).toEqual(['@wait cancelled', '@wait running', 'Bash passed']);
});

test('a step that could not get back into its worktree has failed, and what came after it is kept', async () => {
  const flow = '[worktree() => [ Bash:"a" ] (if failed)~> Bash:"tidy"] -> Bash:"deploy"';
  const steps = await statuses(flow, (id) => [
    began('open', 'openWorktree', { key: `run ${Number(id('a')) - 2}` }),
    ended('open', { branch: 'side' }),
    began('find', 'openWorktree', { key: '', branch: 'side' }),
    { type: 'ended', id: 'find', end: { error: 'its set-up failed', fatal: false } },
    ...['tidy', 'deploy'].flatMap((script) => [began(id(script)), ended(id(script))]),
  ]);
  expect(steps).toEqual(['Bash failed', 'Bash passed', 'Bash passed']);
});
