import { fails, run } from './run';

const ARMS = '(if "a bug")~> fix || (if "a wish")~> plan';
const mocks = { ticket: 'It crashes', look: 'Seen' };
const route = (text: string, conditions: object) =>
  run(`read:"Read":ticket -> look -> ${text}`, { mocks: { ...mocks, fix: 'Fixed' }, conditions });

test('one call picks one arm, whose output is the result', async () => {
  expect(await route(`route({ticket}) => [ ${ARMS} ]:result -> reply`, { 'a bug': true })).toMatchObject({
    path: 'read look fix reply',
    vars: { result: 'Fixed' },
    decisions: [
      { exclusive: true, evidence: 'It crashes', questions: [{ key: 'a bug' }, { key: 'a wish' }] },
    ],
  });
});

test('with no argument it looks at the output before it', async () => {
  expect((await route(`route() => [ ${ARMS} ]`, { 'a wish': true })).decisions[0].evidence).toBe('Seen');
});

describe('when no arm fits', () => {
  const conditions = { 'a bug': false, 'a wish': false };

  test('it takes the else', async () => {
    expect((await route(`route({ticket}) => [ ${ARMS} || (else)~> ask ]`, conditions)).path).toBe(
      'read look ask',
    );
  });

  test('with no else it fails, as a step does', async () => {
    expect((await route(`route({ticket}) => [ ${ARMS} ]`, conditions)).error).toEqual({
      step: 'route',
      message: 'no arm fits ("a bug", "a wish"), and there is no (else)',
    });
    expect((await route(`route({ticket}) => [ ${ARMS} ] (if failed)~> ask`, conditions)).path).toBe(
      'read look ask',
    );
  });
});

test('a model that cannot decide fails the run, and takes no else', async () => {
  expect(
    await route(`route({ticket}) => [ ${ARMS} || (else)~> ask ]`, { 'a bug': fails('down') }),
  ).toMatchObject({
    path: 'read look',
    error: { step: 'route', message: 'cannot be decided: down' },
  });
});
