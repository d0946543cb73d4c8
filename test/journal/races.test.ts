import { compile } from '../../dsl';
import { matchNodes } from '../../dsl/match-nodes';
import { MockEffects } from '../../features/flow-tests/mock-effects';
import { parseSpec } from '../../features/flow-tests/spec';
import { interpret, type Result } from '../../interpreter';
import type { JournalState } from '../../interpreter/journal/entry';
import { Journal } from '../../interpreter/journal/journal';
import { journaled } from '../../interpreter/journal/journaled';
import { resumedJournal } from '../../interpreter/journal/resumed';
import { cancellable, cancellation } from '../../record/rebuild/cancellation';
import { promisesSettled } from '../../record/rebuild/settling';

/** A command that `answer` gives nothing for never ends. The run is left once nothing can move. */
async function play(
  text: string,
  answer: (script: string) => Partial<Result> | undefined,
  state?: JournalState,
) {
  const compiled = compile({ file: 'test.flow', text }, {}).compiled!;
  const ran: string[] = [];
  const command = async ({ execution: { node } }) => {
    ran.push(node.script);
    const result = answer(node.script);
    return result ? { passed: true, output: node.script, ...result } : cancellation();
  };
  const effects = Object.assign(new MockEffects(compiled, parseSpec({})), { command, cancellable });
  const beforeWork = () => Promise.race([cancellation(), promisesSettled()]);
  const journal = new Journal(
    { beforeReplay: () => undefined, beforeWork, tookOver() {}, fingerprint: async () => '' },
    state,
  );
  const flow = interpret(compiled, journaled(effects, journal), { params: {} });
  await Promise.race([flow.ending, new Promise(setImmediate)]);
  const stored = (): JournalState => JSON.parse(JSON.stringify(journal.state()));
  const resumed = (from?: string) =>
    (
      resumedJournal(stored(), { from }, matchNodes(compiled.body, compiled.body)) as {
        journal: JournalState;
      }
    ).journal;
  return { ran, vars: flow.variables(), stored, resumed };
}

test('a race that another branch won in each pass is not run again, after a rollover or a resume', async () => {
  const flow = `@try -> race() => [ Bash:"a" || Bash:"b" ]:winner -> [Bash:"check" (if failed)~> @try] ->
    Bash:"deploy" -> Bash:"last"`;
  let pass = 1;
  const first = await play(flow, (script) => {
    if (script === 'check') return { passed: pass++ === 2 };
    return script === (pass === 1 ? 'a' : 'b') ? undefined : { passed: script !== 'last' };
  });
  expect(first.vars.winner).toBe('a');

  const onlyB = (script: string) => (script === 'a' ? undefined : {});
  expect(await play(flow, onlyB, first.stored())).toMatchObject({ ran: [], vars: { winner: 'a' } });
  const second = await play(flow, onlyB, first.resumed());
  expect(second).toMatchObject({ ran: ['last'], vars: { winner: 'a' } });
  expect((await play(flow, onlyB, second.stored())).ran).toEqual([]);
});

test('a race that is open again keeps what its other branches finish', async () => {
  const flow = 'race() => [ [Bash:"a1" -> Bash:"a2"] || Bash:"b":bee ]';
  const won = await play(flow, (script) => (script === 'b' ? {} : undefined));
  const cancelled = await play(flow, (script) => (script === 'a1' ? {} : undefined), won.resumed('bee'));
  expect((await play(flow, () => ({}), cancelled.resumed())).ran).not.toContain('a1');
});
