import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ActivityContext } from '../../../activities/context';
import { operate } from '../../../activities/operations';
import type { Checkout } from '../../../dsl/compiled-flow';
import { withMark } from '../../../features/events/github/mark';
import { type News, Watch } from '../../../features/events/pull-requests/follow';
import { Session } from '../../../features/events/pull-requests/session';
import type { StepContext } from '../../../protocol/step';
import { Bench, cutShort, outsideTemporal } from '../../plans/bench';
import { TOKEN } from '../github/stand-in';
import { BRANCH, PR, type Site, startSite } from './site';

// The client's own pauses have their own tests.
jest.mock('node:timers/promises', () => {
  const real = jest.requireActual('node:timers/promises');
  return { ...real, setTimeout: (ms: number, ...rest: unknown[]) => (skip(ms), real.setTimeout(1, ...rest)) };
});
let skipped = 0;
const skip = (ms: number) => (skipped += ms);
const realNow = Date.now;
beforeAll(() => void jest.spyOn(Date, 'now').mockImplementation(() => realNow() + skipped));
outsideTemporal();

let site: Site;
let bench: Bench;
let checkout: Checkout | undefined;
beforeEach(async () => {
  site = await startSite();
  bench = new Bench(`git remote add origin ${site.host.url}`);
  bench.dotenv = { ...site.github.variables, DEPLOY_KEY: 'hunter2222' };
  checkout = undefined;
});
afterEach(async () => {
  await site.close();
  expect(site.github.violations).toEqual([]);
});

async function call(name: string, given: object = {}, context?: StepContext) {
  const input = {
    context: context ?? (await bench.context(checkout)),
    operation: `github-${name}`,
    arguments: { ...given },
  };
  // As a flow gets it.
  return JSON.parse(JSON.stringify((await operate(bench.host, input)).output));
}
const work = (script: string) => bench.sh(script, checkout!.cwd);
const prepare = () => call('branch', { issue: 1 });

function openPull() {
  const head = site.host.commit(BRANCH, { 'price.txt': '5\n' }, site.host.tip('main'));
  site.pulls.open('olivia', { title: 'Set the price', head: BRANCH, base: 'main' });
  return head;
}

async function enter() {
  checkout = await bench.open({ branch: (await prepare()).name });
  await call('pull');
}

/** Two looks, since a notice needs as many. */
async function look(after?: News) {
  const memory = after?.memory ?? {
    until: Number.MAX_SAFE_INTEGER,
    rounds: 0,
    fixes: [],
    tried: [],
    noticed: '',
    answered: [],
  };
  const watch = new Watch(
    await Session.open(new ActivityContext(bench.host, await bench.context())),
    PR,
    memory,
  );
  return (await watch.look()) ?? watch.look();
}

test('what would stop the delivery is found first', async () => {
  site.host.mayPush = false;
  await expect(prepare()).rejects.toThrow(/nothing can be pushed to acme\/shop.*Write access/s);
  await expect(call('branch', { issue: 1, base: 'next' })).rejects.toThrow('has no branch next');
  await expect(call('branch', { issue: 1, limit: '14' })).rejects.toThrow('must be a duration');
  bench.sh(`git config --global include.path ~/login
    git config --file ~/login http.extraHeader 'Authorization: Basic ${btoa(`x-access-token:${TOKEN}`)}'`);
  await expect(prepare()).rejects.toThrow('agents can read them');
  bench.sh('git remote remove origin');
  await expect(prepare()).rejects.toThrow('no remote `origin`');
  bench.dotenv = { GITHUB_API_URL: site.github.url };
  await expect(call('issue', { issue: 1 })).rejects.toThrow('Set GITHUB_TOKEN');
});

test('a push runs no hook, publishes no closing word, and opens one pull request whatever is lost', async () => {
  const { github, host, pulls } = site;
  await enter();
  work(`echo 5 > price.txt; git add -A; git commit -qm 'Fixes #7'; mkdir -p .github/workflows hooks; touch .github/workflows/ci.yml
    printf '#!/bin/sh\\ntouch ~/ran' > hooks/pre-push; chmod +x hooks/*; git config core.hooksPath "$PWD/hooks"`);
  expect((await call('commit', { message: 'Set the price' })).workflows).toEqual([
    '.github/workflows/ci.yml',
  ]);
  host.failures = 2;
  const context = await bench.context(checkout);
  await cutShort(1, /^push/, () => call('push', {}, context));
  expect(await call('push', {}, context)).toEqual({ isPushed: true, commit: host.tip(BRANCH) });
  expect([host.git('log', '--format=%s', `main..${BRANCH}`), bench.sh('ls ~')]).toEqual([
    'Set the price',
    expect.not.stringContaining('ran'),
  ]);

  github.failNext(/POST/, 502, true);
  for (let tries = 0; tries < 2; tries++)
    expect(await call('open', { title: 'Price', body: 'hunter2222' })).toMatchObject({ number: PR });
  expect(pulls.all.map(({ body }) => body)).toEqual([expect.stringMatching(/\n\[secret\]$/)]);
  github.failNext(/POST/, 502, true);
  for (let tries = 0; tries < 2; tries++) await call('comment', { on: 1, text: 'Under way' });
  expect(github.issues.comments).toHaveLength(1);

  await expect(call('push', { base: BRANCH })).rejects.toThrow('never pushes to the base branch');
  pulls.close(PR);
  work('touch late.txt');
  expect(await call('push', { pr: PR })).toEqual({ isPushed: false, commit: '' });
  const { cwd } = checkout!;
  checkout = undefined;
  await call('tidy', { branch: BRANCH });
  expect(bench.sh('ls late.txt', cwd)).toBe('late.txt');
  expect(await prepare()).toMatchObject({ name: `${BRANCH}-2`, pr: 0 });
});

test("a reviewer's commits are kept, and what they took out stays out", async () => {
  const { host } = site;
  const first = openPull();
  await enter();
  host.beforePush = () => ((host.beforePush = () => undefined), host.commit(BRANCH, { 'theirs.txt': '1' }));
  work('echo 1 > ours.txt');
  expect(await call('push', { pr: PR })).toMatchObject({ isPushed: true });
  expect(host.git('ls-tree', '--name-only', BRANCH)).toBe('README.md\nours.txt\nprice.txt\ntheirs.txt');

  const theirs = host.commit(BRANCH, { 'price.txt': '6\n' });
  work('echo 7 > price.txt');
  await expect(call('push')).rejects.toThrow('they conflict in price.txt');
  expect(await call('push', { pr: PR })).toEqual({ isPushed: false, commit: '' });
  expect([
    host.tip(BRANCH),
    work('cat price.txt; git show $(git branch --list "tenuto/kept-*"):price.txt'),
  ]).toEqual([theirs, '6\n7']);

  const rewritten = host.commit(BRANCH, { 'price.txt': '8\n' }, first);
  expect(await call('push', { pr: PR })).toEqual({ isPushed: true, commit: '' });
  expect([host.tip(BRANCH), work('ls')]).toEqual([rewritten, 'README.md\nprice.txt']);
});

test('only people with write access steer, and each gets one answer', async () => {
  const { github, pulls } = site;
  openPull();
  github.largestPage = 2;
  for (const login of ['rita', 'will']) github.issues.comment(1, login, `Says ${login}`);
  expect((await call('issue', { issue: '#1' })).text.match(/Says \w+/g)).toEqual(['Says will']);

  const thread = pulls.comment(PR, 'stranger', 'no');
  pulls.comment(PR, 'will', 'yes', { in_reply_to_id: thread.id });
  pulls.comment(PR, 'olivia', 'no', {
    pull_request_review_id: pulls.review(PR, 'olivia', 'PENDING', 'no').id,
  });
  pulls.review(PR, 'maya', 'CHANGES_REQUESTED', 'yes');
  pulls.review(PR, 'will', 'APPROVED', 'no');
  for (const login of ['trish', 'coverage[bot]']) github.issues.comment(PR, login, 'no');
  const own = github.issues.comment(PR, 'olivia', 'yes');
  github.issues.comment(PR, 'stranger', withMark('no', `reply-comment-${own.id}`));
  const news = await call('follow', { pr: PR });
  expect(news.task.match(/\w+: (yes|no)/g)).toEqual(['maya: yes', 'olivia: yes', 'will: yes']);

  github.failNext(/POST .*replies/, 502, true);
  for (let tries = 0; tries < 2; tries++) await call('reply', { news, otherwise: 'Seen' });
  const replies = [...github.issues.comments, ...pulls.comments].filter(({ body }) => body.includes('Seen'));
  expect(replies.map(({ in_reply_to_id }) => in_reply_to_id)).toEqual([undefined, undefined, thread.id]);

  const { html_url } = pulls.comment(PR, 'will', 'And this?');
  github.failNext(/POST .*replies/, 422);
  await call('reply', { news: await look(), otherwise: 'That too' });
  expect(github.issues.comments.at(-1).body).toContain(`${html_url}\n\nThat too`);
  expect(await look()).toBeUndefined();
});

test("what another run's command posted with the user's token does not steer", async () => {
  const { github } = site;
  const { home } = bench.host;
  // The times of files are real.
  skipped = 0;
  const { html_url } = github.issues.comment(1, 'olivia', 'Says a run');
  github.issues.comment(1, 'olivia', 'Says olivia');
  home.starts.add('other/step');
  const job = home.spool('other/step');
  mkdirSync(dirname(job.file('script')), { recursive: true });
  writeFileSync(job.file('script'), 'gh issue comment 1 --body "Says a run"');
  writeFileSync(job.file('stdout'), html_url);
  expect((await call('issue', { issue: 1 })).text.match(/Says \w+/g)).toEqual(['Says olivia']);
});

test('checks are judged on the current head, on every page, and fixed three times', async () => {
  const { github, host, pulls } = site;
  let head = openPull();
  github.largestPage = 2;
  for (const name of ['a', 'b', 'c']) pulls.check(head, name, name === 'a' ? 'skipped' : 'success');
  for (const state of ['failure', 'success']) pulls.status(head, 'deploy', state);
  const green = await look();
  expect(green!.message).toContain('All checks pass');
  expect(await look(green)).toBeUndefined();

  pulls.check(head, 'slow', null);
  pulls.check(head, 'lint', 'failure', { annotations: [{ path: 'a.js', start_line: 3, message: 'Unused' }] });
  pulls.check(head, 'test', 'timed_out', { log: '2026-01-01T00:00:00.1Z \x1b[31mhunter2222 hung\x1b[0m' });
  let news = await look(green);
  expect(news!.task).toMatch(/a\.js:3: Unused.*HTTP 410.*\n\[secret\] hung\n/s);
  for (let fixes = 1; fixes <= 3; fixes++) {
    pulls.staleHead = head;
    head = host.commit(BRANCH, { 'price.txt': `${fixes}` });
    expect(await look(news)).toBeUndefined();
    pulls.staleHead = undefined;
    pulls.check(head, 'test', 'failure');
    if (fixes < 3) news = await look(news);
  }
  for (let tries = 0; tries < 2; tries++)
    expect((await look(news))!.message).toContain('These checks fail: test. Tenuto could not fix them');
  news = await look(news);
  expect(await look(news)).toBeUndefined();
  expect(github.issues.comments).toHaveLength(1);
  github.issues.comment(PR, 'will', 'Try the cache');
  expect(await look(news)).toMatchObject({ kind: 'work' });
  await expect(look({ ...news!, memory: { ...news!.memory, rounds: 20 } })).rejects.toThrow('20 times');
});

test('a check that the agent left alone does not hide one that fails later', async () => {
  const head = openPull();
  site.pulls.check(head, 'flaky', 'failure');
  const first = await look();
  site.pulls.check(head, 'slow', 'failure');
  const second = await look(first);
  expect(second!.task.match(/\w+: failure/g)).toEqual(['slow: failure']);
  expect(await look(second)).toMatchObject({ kind: 'notice' });
});

test('an outage fails no step, but a token that stays refused does', async () => {
  const { github, pulls } = site;
  const fail = (times: number, pattern: RegExp, status: number) => {
    for (let count = 0; count < times; count++) github.failNext(pattern, status);
  };
  fail(30, /issues/, 503);
  expect(await call('issue', { issue: 1 })).toMatchObject({ isOpen: true });
  openPull();
  pulls.close(PR);
  fail(10, /pulls/, 401);
  fail(10, /pulls/, 502);
  expect(await call('follow', { pr: PR, limit: '1s' })).toMatchObject({ kind: 'closed' });
  fail(100, /pulls/, 401);
  await expect(call('follow', { pr: PR })).rejects.toThrow('refused the token');
});

test('with no checks, or one that never ends, a person is told and the time runs out', async () => {
  const { github, pulls } = site;
  const head = openPull();
  for (const status of [503, 401]) github.failNext(/reviews/, status);
  github.limitNext(/statuses/, 600);
  const news = await call('follow', { pr: PR, limit: '30m' });
  expect(news.message).toContain('No check has reported');
  pulls.status(head, 'deploy', 'pending');
  skip(15 * 60_000);
  expect(await call('follow', { pr: PR, after: news })).toMatchObject({
    kind: 'expired',
    message: expect.stringContaining('have not finished: deploy'),
  });
});
