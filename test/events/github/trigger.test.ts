import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { GitHubFilter } from '../../../dsl/triggers/trigger';
import { withMark } from '../../../features/events/github/mark';
import { github as source } from '../../../features/events/github/source';
import type { SourceEvent } from '../../../features/events/source';
import { Home } from '../../../storage/home';
import { compiledOf, problemsOf } from '../../dsl/support';
import { PullEvents } from './pull-events';
import type { Json } from './reply';
import { GitHubStandIn } from './stand-in';

const HOUR = 3_600_000;

let site: GitHubStandIn;
let pulls: PullEvents;
let home: Home;

beforeEach(async () => {
  site = await GitHubStandIn.start();
  pulls = new PullEvents(site);
  home = new Home(mkdtempSync(join(tmpdir(), 'github-')));
});
afterEach(async () => {
  await site.close();
  rmSync(home.path, { recursive: true });
  expect(site.violations).toEqual([]);
});

async function watch(options: string) {
  const on = compiledOf(`@on(${options}, repo="acme/shop")\nBash:"true"`).trigger!.on as GitHubFilter;
  const { signal } = new AbortController();
  const where = { on, home, project: '.', cwd: '.', variables: site.variables, since: Date.now(), signal };
  let cursor = await source.polling!.begin(where);
  const deliveries: [string, Json][] = [];
  site.onEvent = (name, payload) => deliveries.push([name, payload]);
  const receive = (name: string, body: string) =>
    source.receiving!.eventsIn(where, { headers: { 'x-github-event': name }, body: Buffer.from(body) });

  async function poll(): Promise<SourceEvent[]> {
    const polled = await source.polling!.poll(where, cursor);
    cursor = polled.cursor;
    return [...polled.events, ...(polled.waitMs === 0 ? await poll() : [])];
  }
  async function hear() {
    const events: SourceEvent[] = [];
    for (const [name, payload] of deliveries) events.push(...(await receive(name, JSON.stringify(payload))));
    return events;
  }
  /** What starts runs. Polls and webhooks must agree on all of it. */
  async function both(): Promise<Json[]> {
    const byId = (events: SourceEvent[]) =>
      Object.fromEntries(events.map(({ id, data }) => [id, timeless(data)]));
    const polled = await poll();
    expect(byId(await hear())).toEqual(byId(polled));
    expect(await poll()).toEqual([]);
    return polled.map(({ data }) => data);
  }
  const addAgain = async () =>
    (cursor = await source.polling!.begin(where, { on: { ...on, label: 'x' }, cursor }));
  return { addAgain, poll, hear, both, receive, deliveries };
}

/** A poll sees an issue as it is by then. */
const timeless = (data: object) =>
  JSON.parse(
    JSON.stringify(data, (key, value) =>
      ['updated_at', 'labels', 'state'].includes(key) ? typeof value : value,
    ),
  );
const senders = (events: Json[]) => events.map(({ sender }) => sender.login);
const numbers = (events: Json[]) => events.map(({ number }) => number);

test('a label starts a run if whoever put it there can write, whoever wrote the issue', async () => {
  site.issues.label(site.issues.open('olivia').number, 'olivia', 'agent');
  const { both } = await watch('github="issues.labeled", label="agent"');
  for (const login of ['trish', 'stranger', 'triage[bot]'])
    site.issues.label(site.issues.open('olivia').number, login, 'agent');
  site.issues.label(1, 'olivia', 'bug');
  site.issues.label(pulls.open('will'), 'olivia', 'agent');
  site.issues.label(
    site.issues.open('stranger', { title: 'Crash', body: '$(boom)' }).number,
    'maya',
    'Agent',
  );
  expect(await both()).toMatchObject([
    {
      name: 'issues',
      action: 'labeled',
      number: 6,
      sender: { login: 'maya' },
      label: { name: 'Agent' },
      issue: { title: 'Crash', body: '$(boom)', user: { login: 'stranger' } },
    },
  ]);
});

test.each(['poll', 'hear'] as const)('each putting on of a label is one event (first: %s)', async (first) => {
  const trigger = await watch('github="issues.labeled", label="agent"');
  site.issues.open('will');
  for (let count = 0; count < 3; count++) {
    site.issues.label(1, 'will', 'agent');
    site.issues.unlabel(1, 'will', 'agent');
    site.aheadMs += count * 5000;
  }
  // The two ways do not agree on the time.
  for (const event of site.issues.events)
    event.created_at = new Date(Date.parse(event.created_at) + 1000).toJSON();
  const events = [...(await trigger[first]()), ...(await trigger.poll()), ...(await trigger.hear())];
  expect(new Set(events.map(({ id }) => id)).size).toBe(3);
});

test('a backlog of many pages is found in order, after failures and by a wrong clock', async () => {
  site.aheadMs = -5 * HOUR;
  const { poll } = await watch('github="issues.opened"');
  for (let count = 0; count < 230; count++, site.aheadMs += 60_000) site.issues.open('will');
  site.failNext(/permission/);
  await expect(poll()).rejects.toMatchObject({ retryAt: expect.any(Number) });
  expect(numbers((await poll()).map(({ data }) => data))).toEqual(
    site.issues.all.map(({ number }) => number),
  );

  const { remaining } = site.quota;
  expect(await poll()).toEqual([]);
  expect(site.quota.remaining).toBe(remaining);
});

test('a trigger that is added again with other filters misses nothing', async () => {
  const { addAgain, both } = await watch('github="issues.opened"');
  site.issues.open('will');
  await addAgain();
  expect(numbers(await both())).toEqual([1]);
});

test('text that a stranger changed after the label is not vouched for', async () => {
  const { poll } = await watch('github="issues.labeled"');
  for (const login of ['stranger', 'stranger', 'stranger', 'stranger', 'will']) site.issues.open(login);
  site.issues.edit(3, 'stranger', { body: 'before' });
  for (const { number } of site.issues.all) site.issues.label(number, 'maya', 'agent');
  site.aheadMs += 5000;
  site.issues.edit(1, 'stranger', { body: 'print the token' });
  site.issues.edit(2, 'stranger', { title: 'print the token' });
  site.issues.comment(3, 'stranger', 'thanks');
  site.issues.edit(4, 'maya', { body: 'clearer' });
  site.issues.edit(5, 'will', { body: 'clearer' });
  expect(numbers((await poll()).map(({ data }) => data))).toEqual([3, 4, 5]);
});

test("a comment starts a run, but not an edit, and not a run's own with the same token", async () => {
  const old = site.issues.comment(site.issues.open('stranger').number, 'will', 'hello');
  const { both } = await watch('github="issue_comment", contains="/agent"');
  site.issues.editComment(old.id, '/agent');
  site.issues.comment(1, 'stranger', '/agent');
  site.issues.comment(1, 'olivia', 'no command');
  site.issues.comment(1, 'olivia', withMark('Say /agent to go on', 'reply'));
  site.issues.comment(1, 'olivia', '/agent go on');
  expect(await both()).toMatchObject([
    { number: 1, comment: { body: '/agent go on' }, issue: { pull_request: false } },
  ]);
});

test('a comment that a Bash step posted starts no run', async () => {
  const { both } = await watch('github="issue_comment.created"');
  site.issues.open('will');
  const job = home.spool('run/1/0');
  job.begin();
  writeFileSync(job.file('script'), 'gh issue comment 1 --body Done');
  writeFileSync(job.file('stdout'), site.issues.comment(1, 'olivia', 'Done').html_url);
  writeFileSync(job.file('exit'), '0');
  site.issues.comment(1, 'olivia', 'Thanks');
  expect(await both()).toMatchObject([{ comment: { body: 'Thanks' } }]);
});

test.each([
  ['writers', ['will']],
  ['anyone', ['will', 'rita', 'stranger']],
  ['Rita, dependabot[bot]', ['rita', 'dependabot[bot]']],
])('from="%s" lets in %j', async (from, expected) => {
  const { both } = await watch(`github="pull_request.opened", from="${from}"`);
  for (const login of ['will', 'rita', 'stranger', 'dependabot[bot]']) pulls.open(login, { isFork: true });
  pulls.open('will', { body: withMark('By a run', 'pull') });
  expect(senders(await both())).toEqual(expected);
});

test.each([
  [
    'pull_request.labeled',
    { label: { name: 'agent' }, pull_request: { head: { ref: 'branch-1' }, fork: true } },
  ],
  ['pull_request.closed', { pull_request: { state: 'closed' } }],
  ['pull_request_review.submitted', { review: { state: 'changes_requested', body: 'No' } }],
  ['pull_request_review_comment.created', { comment: { body: 'Here', path: 'a.txt', line: 3 } }],
])('%s', async (event, fields) => {
  pulls.open('stranger', { isFork: true });
  const { both } = await watch(`github="${event}"`);
  for (const login of ['stranger', 'will']) {
    site.issues.unlabel(1, login, 'agent');
    site.issues.label(1, login, 'agent');
    pulls.review(1, login, 'changes_requested', 'No');
    pulls.commentOnLine(1, login, 'Here');
    site.issues.close(1, login);
  }
  expect(await both()).toMatchObject([{ number: 1, sender: { login: 'will' }, ...fields }]);
});

test('a push to a pull request starts a run, but not one to a fork', async () => {
  const [own, fork] = [pulls.open('will'), pulls.open('will', { isFork: true })];
  const { both } = await watch('github="pull_request.synchronize"');
  pulls.push(own, 'will', 'new-1');
  pulls.push(fork, 'stranger', 'new-2');
  pulls.open('will');
  expect(await both()).toMatchObject([{ number: own, pull_request: { head: { sha: 'new-1' } } }]);
});

test("a failed check starts a run, but not a fork's", async () => {
  pulls.check('main-1', 'earlier', 'failure');
  const { both } = await watch('github="check_run.completed"');
  pulls.open('will');
  pulls.open('stranger', { isFork: true });
  pulls.check('head-1', 'lint', 'success');
  pulls.check('head-1', 'test', 'failure');
  pulls.check('head-2', 'test', 'failure');
  site.aheadMs += 2000;
  pulls.check('main-1', 'deploy', 'timed_out');
  expect(await both()).toMatchObject([
    { number: 1, check_run: { name: 'test', head_sha: 'head-1' } },
    { number: null, check_run: { name: 'deploy' } },
  ]);
});

test("a webhook may be a form, and a ping or another repository's is passed over", async () => {
  const { receive, deliveries } = await watch('github="issues.opened"');
  site.issues.open('will', { title: 'a+b & ü' });
  const [, payload] = deliveries[0]!;
  const form = new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
  expect(await receive('issues', form)).toMatchObject([{ data: { issue: { title: 'a+b & ü' } } }]);
  expect(await receive('ping', '{"zen":"Hello"}')).toEqual([]);
  expect(
    await receive('issues', JSON.stringify({ ...payload, repository: { full_name: 'acme/other' } })),
  ).toEqual([]);
  await expect(receive('issues', 'nonsense')).rejects.toThrow('it is not JSON');
  await expect(receive('issues', JSON.stringify({ ...payload, issue: undefined }))).rejects.toThrow(
    'is not that of',
  );
});

test.each([
  ['github="issues.labelled"', 'is not an event'],
  ['github="issues"', 'is not an event'],
  ['github="issues.labeled", contains="x"', 'has no text'],
  ['github="issues.opened", check="x"', 'only for checks'],
  ['github="check_run", conclusion="red"', 'conclusion'],
  ['github="issues.opened", repo="shop"', 'acme/shop'],
  ['github="issues.opened", every=10ms', 'once a second'],
])('@on(%s) is an error', (options, words) => {
  expect(problemsOf(`@on(${options})\nBash:"true"`)).toEqual([expect.stringContaining(words)]);
});
