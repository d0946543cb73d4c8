import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { matchNodes } from '../../dsl/match-nodes';
import { resumedJournal } from '../../interpreter/journal/resumed';
import { rebuild } from '../../record/rebuild';
import { Accounts } from '../../record/rebuild/accounts';
import { Decoder } from '../../record/rebuild/history';
import { resumeStateOf, stateOf } from '../../record/run-record';
import { Home } from '../../storage/home';
import { eventsOf } from '../support/histories';
import { REPOSITORY } from '../support/world';

const FOLDER = join(REPOSITORY, 'test', 'histories');

const load = (name: string) =>
  eventsOf(JSON.parse(readFileSync(join(FOLDER, `${name}.json`), 'utf8')).history);

async function rebuilt(events: ReturnType<typeof load>) {
  const home = new Home(mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'home-')));
  const record = (await rebuild(async (id) => (id === 'run' ? events : []), home, 'run'))!;
  return { record, run: stateOf(record).view.snapshot() };
}

const essentials = ({ status, output, vars, usage, budgetUsd, decisions, steps }) => ({
  status,
  output,
  vars,
  usage,
  budgetUsd,
  decisions,
  // A step with no work of its own leaves no trace of its spool.
  // These results are from before steps had `item`, `text` and `output`.
  steps: steps.map(({ startedAt, ms, spool, isAgent, item, text, output, ...step }) => ({
    ...step,
    spool: /^[@]/.test(step.name) || spool,
  })),
});

test.each([
  '1/steps-1',
  '1/continued-2',
  '2/steps-1',
  '2/continued-2',
  '2/items-1',
  '2/recovered-1',
  '2/mcp-1',
  '2/events-1',
  '2/by-name-1',
  '2/scheduled-1',
])('the history %s gives the run that its workflow returned', async (name) => {
  const events = load(name);
  const [result] = events.at(-1)!.workflowExecutionCompletedEventAttributes!.result!.payloads!;
  const { run } = await rebuilt(events);
  expect(essentials(JSON.parse(JSON.stringify(run)))).toEqual(
    essentials(JSON.parse(Buffer.from(result.data!).toString())),
  );
});

test('cut off at any event, a history gives the steps and the questions that there were by then', async () => {
  const events = load('1/steps-1');
  const whole = (await rebuilt(events)).run;
  const asked = new Set<string>();
  let finished = 0;
  for (let length = 1; length < events.length; length++) {
    const { run } = await rebuilt(events.slice(0, length));
    const passed = run.steps.filter(({ status }) => status === 'passed').map(({ id }) => id);
    expect(whole.steps.filter(({ status }) => status === 'passed').map(({ id }) => id)).toEqual(
      expect.arrayContaining(passed),
    );
    expect(passed.length).toBeGreaterThanOrEqual(finished);
    finished = passed.length;
    for (const { id } of run.questions) asked.add(id);
  }
  expect([...asked]).toEqual(['Plan-1', 'budget-2', 'review-3', 'ask-human-4']);
});

test.each([
  ['2/agent-1', expect.any(Number)],
  ['2-unreserved/agent-1', undefined],
])('a turn that is under way in %s keeps only what it really reserved', async (name, reservedUsd) => {
  const events = load(name);
  const midTurn = events.slice(
    0,
    events.findIndex((event) => event.activityTaskScheduledEventAttributes) + 1,
  );
  const home = new Home(mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'home-')));
  const accounts = new Accounts({} as never);
  const account = accounts.begin('5', 'Plan', undefined);
  await accounts.catchUp(account, midTurn, new Decoder(home));
  expect(account.state?.message).toEqual({ text: 'Plan' });
  expect(account.state?.reservedUsd).toEqual(reservedUsd);
});

test('a cancelled run shows the clean-up that it did', async () => {
  const { run } = await rebuilt(load('2/deferred-1'));
  expect(run.steps.map(({ name, status }) => `${name} ${status}`)).toEqual([
    '@wait-for cancelled',
    '@review passed',
    'Bash passed',
  ]);
});

test('a resumed run of format 1 shows what it kept', async () => {
  const { run } = await rebuilt(load('1/resumed-2'));
  expect(run.status).toBe('cancelled');
  expect(run.steps.map(({ status, kept }) => [status, kept])).toEqual([
    ['passed', true],
    ['passed', undefined],
    ['cancelled', undefined],
  ]);
});

test('a history that its own release cannot replay is read, and resumes at its three failed checks', async () => {
  const history = JSON.parse(gunzipSync(readFileSync(join(FOLDER, '1', 'unreplayable.json.gz'))).toString());
  const { record, run } = await rebuilt(eventsOf(history));
  expect(run).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('f017.js') } });
  expect(run.steps).toHaveLength(401);
  const failed = run.steps.filter(({ status }) => status !== 'passed');
  const files = (run.vars.files as string).split('\n');
  for (const { id, error } of failed) expect(error).toContain(files[Number(/\.(\d+)\//.exec(id)![1])]);

  const { body } = record.input.plan;
  const resumed = resumedJournal(resumeStateOf(record).journal, {}, matchNodes(body, body));
  if ('problem' in resumed) throw new Error(resumed.problem);
  expect(resumed.redone.map(({ id }) => id).sort()).toEqual(failed.map(({ id }) => id).sort());
  expect(failed).toHaveLength(3);
  expect(resumed.journal.earlier.filter(({ result }) => result)).toHaveLength(398);
});

test('a history of a newer format is refused', async () => {
  const newer = load('2/items-1');
  const [marker] = newer.flatMap((event) =>
    Object.values(event.markerRecordedEventAttributes?.details ?? {}),
  );
  marker.payloads![0].data = Buffer.from('{"id":"tenuto:format-99"}');
  await expect(rebuilt(newer)).rejects.toThrow('has format 99, from a newer Tenuto');
});
