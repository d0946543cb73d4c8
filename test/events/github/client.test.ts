import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GitHub } from '../../../features/events/github/client';
import { markOf, withMark } from '../../../features/events/github/mark';
import { findRepository } from '../../../features/events/github/repository';
import { commentShape, issueShape } from '../../../features/events/github/shapes';
import { GitHubStandIn, TOKEN } from './stand-in';

const ISSUES = 'GET /repos/{owner}/{repo}/issues';
const COMMENT = 'POST /repos/{owner}/{repo}/issues/1/comments';

let site: GitHubStandIn;
let github: GitHub;
const open = (variables = {}) =>
  GitHub.open({ variables: { ...site.variables, ...variables }, cwd: '.', repository: site.repository });
const statuses = () => site.requests.map(({ status }) => status);

beforeEach(async () => {
  site = await GitHubStandIn.start();
  github = await open();
});
afterEach(async () => {
  await site.close();
  expect(site.violations).toEqual([]);
});

test('every page is read, and one that has not changed costs nothing', async () => {
  for (let count = 0; count < 250; count++) site.issues.open('rita');
  const first = await github.all(issueShape, ISSUES);
  expect(new Set(first.map(({ number }) => number)).size).toBe(250);
  expect(await github.all(issueShape, ISSUES)).toEqual(first);
  expect(statuses()).toEqual([200, 200, 200, 304, 304, 304]);
});

test('a short limit is waited for, and the write is made once', async () => {
  site.issues.open('rita');
  site.limitNext(/POST/, 1, 429);
  await github.request(commentShape, COMMENT, { body: 'hello' });
  expect(statuses()).toEqual([429, 201]);
});

test.each([
  ['the primary limit', () => (site.quota.remaining = 0), 3600],
  [
    'the primary limit, by a clock that is behind',
    () => ((site.quota.remaining = 0), (site.aheadMs = -600_000)),
    4200,
  ],
  ['a secondary limit', () => site.limitNext(/GET/, 120), 120],
  ['a secondary limit with no header', () => site.limitNext(/GET/), 60],
])('after %s, no client of the token asks until it ends', async (_, limit, seconds) => {
  limit();
  for (const client of [github, await open()]) {
    const { retryAt } = await client.all(issueShape, ISSUES).catch((error) => error);
    expect((retryAt - Date.now()) / 1000).toBeCloseTo(seconds, -1.3);
  }
  expect(statuses()).toEqual([403]);
});

test('a write that may have been made is not sent again', async () => {
  site.issues.open('rita');
  site.failNext(/POST/, 502, true);
  const sent = github.request(commentShape, COMMENT, { body: 'hello' });
  await expect(sent).rejects.toMatchObject({ status: 502, retryAt: expect.any(Number) });
  expect(site.issues.comments).toHaveLength(1);
});

test('only admins, maintainers and writers can write', async () => {
  const logins = ['olivia', 'maya', 'will', 'trish', 'rita', 'stranger', 'ghost', 'renovate[bot]'];
  const answers = await Promise.all(logins.map((login) => github.canWrite(login)));
  expect(logins.filter((_, index) => answers[index])).toEqual(['olivia', 'maya', 'will']);
});

test('the token comes from either variable, and an error names the cause', async () => {
  expect(await (await open({ GITHUB_TOKEN: '', GH_TOKEN: `${TOKEN}\r\n` })).self()).toBe('olivia');
  await expect(open({ GITHUB_TOKEN: '' })).rejects.toThrow('Set GITHUB_TOKEN or GH_TOKEN');
  await expect(open({ GITHUB_API_URL: 'github' })).rejects.toThrow('GITHUB_API_URL is not an address');
  await expect((await open({ GITHUB_TOKEN: 'wrong' })).self()).rejects.toMatchObject({
    message: expect.stringContaining('refused the token'),
    retryAt: undefined,
  });
});

test('the repository is that of the remote', async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'remote-'));
  const env = { PATH: process.env.PATH!, HOME: cwd };
  const of = (url: string) => {
    execFileSync('git', ['config', 'remote.origin.url', url], { cwd, env });
    return findRepository(cwd, env);
  };
  execFileSync('git', ['init', '-q'], { cwd, env });
  for (const url of [
    'https://github.com/acme/shop.js',
    'https://me:secret@github.com/acme/shop.js.git/',
    'git@github.com:acme/shop.js.git',
    'ssh://git@ssh.github.com:443/acme/shop.js.git',
    'work:acme/shop.js',
  ])
    expect(await of(url)).toEqual({ owner: 'acme', repo: 'shop.js' });
  await expect(of('git@git.example.com:acme/shop.git')).rejects.toThrow('set GITHUB_API_URL');
  await expect(of('../shop')).rejects.toThrow('has no git remote');
  rmSync(cwd, { recursive: true });
});

test('a mark keeps any key, and a quote of it is no mark', () => {
  const marked = withMark('Done', 'fix --> 1');
  expect(markOf(marked.replaceAll('\n', '\r\n'))).toBe('fix --> 1');
  expect(markOf(`${marked.replace(/^/gm, '> ')}\n\nNot yet`)).toBeUndefined();
});
