import type { Execution } from '../../interpreter';
import { HANDED_BACK } from '../../protocol/person-messages';
import type { AgentState } from '../../record/agent';
import { firstState } from '../../record/agent-state';
import { beginTurn, obey, reopen } from '../../record/agent-steering';
import { RunState } from '../../record/run-state';
import { saidIn } from './support';

const identity = { id: 'run', flow: 'flow', startedAt: '', now: () => 1000, newSpool: () => 'spool' };

/** An agent that was told one thing before its turn began, and another since. */
function toldTwice(continued?: { at: string; recap: string }) {
  const run = new RunState(identity, () => undefined);
  const execution = { id: '1', node: { kind: 'agent', id: '1', name: 'Plan' } } as Execution<never>;
  run.view.observe({ type: 'step-started', execution, text: () => undefined });
  const opening = { name: 'Plan', prompt: 'Plan it', expectation: {}, continued };
  const state = firstState(opening) as AgentState;
  run.steering.receive('tell', { text: 'One' });
  obey(state, run.steering.ordersFor('1'));
  beginTurn(state, false);
  run.steering.receive('tell', { text: 'Two', id: 'two' });
  const fail = (interrupted: boolean) => {
    run.agentReported('1', { passed: false, output: '', state, interrupted });
    return firstState(opening, run.legacyOf('1')).message;
  };
  return { run, state, fail };
}

test.each([
  ['a new conversation', undefined],
  ['one that it continues', { at: 'earlier', recap: '' }],
])('the retry of an agent that failed in its first turn in %s has each message once', (_, continued) => {
  const { run, fail } = toldTwice(continued);
  const message = fail(true);
  expect(saidIn(message)).toEqual(['One', 'Two']);
  expect(message).toMatchObject({ text: expect.stringMatching(/^Plan it/) });
  expect('isFollowUp' in message).toBe(continued !== undefined);
  expect(run.steering.receiptOf('two')).toEqual({ taken: true, steps: ['1'] });
});

test('a program that failed with no conversation does not go on without its task, and its retry has all', () => {
  const { run, state, fail } = toldTwice();
  obey(state, run.steering.ordersFor('1'));
  expect(reopen(state)).toBe(false);
  expect(saidIn(fail(false))).toEqual(['One', 'Two']);
});

test('an agent that is cancelled in a chat is handed back when it is resumed', () => {
  const { state, fail } = toldTwice();
  Object.assign(state, { conversation: 'head', message: { results: [] }, told: undefined, chat: 'answered' });
  expect(fail(true)).toMatchObject({ text: expect.stringContaining(HANDED_BACK) });
});
