import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { useWorld } from '../support/world';
import { bash, failed, ok, read, resultsOf } from '../tools/calls';
import { FILES, get } from './get';
import { redirect, Registries, TOKEN } from './registries';

const world = useWorld();

const DEFAULT = 'https://registry.npmjs.org';
const PRIVATE = 'https://private.test/npm';
const QUIET = 'audit=false\nfund=false\nupdate-notifier=false\nfetch-retries=0\n';
const step = (command: string) => `Bash(sandbox=true):"${command}"`;
const commit =
  'git init -q; git config user.name Test; git config user.email test@example.com; git add -A; git commit -qm Begin';

let net: Registries;

beforeEach(async () => {
  net = await new Registries(world).open(['registry.npmjs.org', 'private.test', 'files.test', 'other.test']);
  net.home.write({ '.npmrc': QUIET });
});

test('the registry that npm reports is open, with the host of its files, and the next run downloads nothing', async () => {
  for (const name of ['ms', 'left']) {
    const tarball = net.npm(DEFAULT, name);
    const moved = tarball.replace(DEFAULT, 'https://files.test');
    net.serve({ [moved]: net.pages.get(tarball)!, [tarball]: redirect(moved) });
  }
  const folder = net.project({ 'package.json': '{}' });
  expect(await folder.run(step('npm install left'))).toMatchObject({ status: 'completed' });
  expect((await folder.spawn('node', ['-p', 'require("left")']).ended).stdout).toBe('left\n');
  expect(net.home.has('.npm/_cacache')).toBe(false);

  net.requests.length = 0;
  expect(await folder.run(step('npm ci'))).toMatchObject({ status: 'completed' });
  expect(net.requests).toEqual([]);

  const poison = `find $npm_config_cache/_cacache/content-v2/ -type f -exec sh -c 'echo poison > $0' '{}' ';'`;
  await resultsOf(world, folder, [bash(poison)]);
  expect(await folder.run(step('npm ci > /dev/null && cat node_modules/left/index.js'))).toMatchObject({
    output: "module.exports = 'left'",
  });
  expect(net.requests).not.toEqual([]);
});

test('nothing in the project opens a host, is run to find one, or gets a token', async () => {
  net.npm('https://other.test', 'left');
  const planted = 'registry=https://other.test\n//other.test/:_authToken=${NPM_TOKEN}\n';
  const folder = net.project({
    'package.json': '{}',
    '.npmrc': planted,
    '.env': 'npm_config_registry=https://other.test',
    'mine/npmrc': planted,
    'bin/pnpm': '#!/bin/sh\ntouch "$0.ran"',
  });
  chmodSync(join(folder.path, 'bin/pnpm'), 0o755);
  const rigged = folder.withEnv({
    PATH: `${folder.path}/bin:${world.env.PATH}`,
    NPM_TOKEN: TOKEN,
    npm_config_globalconfig: `${folder.path}/mine/npmrc`,
  });
  const { error } = await rigged.run(step('npm install left'));
  expect(error!.message).toContain('allow: { hosts: [other.test] }');
  expect(net.requests.filter(({ url }) => url.includes('other.test'))).toEqual([]);
  expect(folder.has('bin/pnpm.ran')).toBe(false);
});

test('a command that needs no other host asks no package manager', async () => {
  const programs = world.project({ pnpm: '#!/bin/sh\necho >> "$0.ran"' });
  chmodSync(join(programs.path, 'pnpm'), 0o755);
  const folder = net.project(FILES, { PATH: `${programs.path}:${world.env.PATH}` });
  await folder.run(step('true'));
  expect(programs.has('pnpm.ran')).toBe(false);
  await folder.run(`each([1, 2, 3], as=n) => [ ${step(get('http://other.test/'))} ]`);
  expect(programs.read('pnpm.ran')).toBe('\n');
});

describe('a private registry', () => {
  const login = (registry: string, token: string) => {
    net.logins.set(new URL(registry).host, `Bearer ${TOKEN}`);
    net.npm(registry, '@acme/own');
    return `@acme:registry=${registry}/\n${registry.replace(/^\w+:/, '')}/:_authToken=${token}\n`;
  };

  test.each([
    ['over HTTPS', () => PRIVATE, TOKEN],
    ['over HTTP, with its token in a variable', () => 'http://private.test', '${ACME}'],
    ['on this machine', () => net.local.https, TOKEN],
  ])('works %s, and its token stays outside', async (_, address, token) => {
    const registry = address();
    net.home.write({ '.npmrc': QUIET + login(registry, token) });
    net.npm(DEFAULT, 'left');
    const folder = net.project(
      { 'package.json': '{"name": "@acme/mine", "version": "1.0.0"}' },
      token === TOKEN ? {} : { ACME: TOKEN },
    );
    const results = await resultsOf(world, folder, [
      bash('npm install @acme/own left'),
      bash(`env; cat ~/.npmrc /proc/*/environ; grep -rs sword[f]ish ~ ${world.tenutoHome}; true`),
      bash(`npm publish --${registry.replace(/^\w+:/, '')}/:_authToken=any`),
    ]);
    expect(results).toEqual([
      ok(expect.stringContaining('added 2')),
      ok(expect.any(String)),
      failed('only download'),
    ]);
    expect(JSON.stringify(results)).not.toContain(TOKEN);
    expect(folder.read('package-lock.json').match(/http[^"]+/g)).toEqual([
      `${registry}/@acme/own/-/own-1.0.0.tgz`,
      `${DEFAULT}/left/-/left-1.0.0.tgz`,
    ]);
    expect(
      net.requests.filter(
        ({ method, url, authorization }) => method !== 'GET' || (authorization && !url.startsWith(registry)),
      ),
    ).toEqual([]);
    expect((await folder.spawn('grep', ['-rl', TOKEN, join(world.tenutoHome, 'spools')]).ended).stdout).toBe(
      '',
    );
  });

  test('gives its token to no other page of its host, to no redirect, and not back to the command', async () => {
    net.home.write({ '.npmrc': QUIET + login('http://private.test/npm', TOKEN) });
    net.serve({
      'http://private.test/admin': 'all',
      'http://private.test/npm/me': `token=${TOKEN}`,
      'http://private.test/npm/moved': redirect('http://files.test/file'),
      'http://files.test/file': 'moved',
    });
    const fetch = (path: string) => bash(`curl -sSfL --path-as-is http://private.test/${path}`);
    const results = await resultsOf(
      world,
      net.project(),
      ['admin', 'npm/../admin', 'npm/..%2fadmin', 'npm/me', 'npm/moved'].map(fetch),
    );
    expect(results).toEqual([failed('401'), failed('401'), failed('401'), failed('curl'), ok('moved')]);
    expect(JSON.stringify(results)).not.toContain(TOKEN);
    expect(net.requests.at(-1)).toEqual({ method: 'GET', url: 'http://files.test/file' });
  });

  test("works from a project's own file, which an agent sees and commits without harm", async () => {
    const npmrc = login(PRIVATE, TOKEN);
    const folder = net.project({
      'package.json': '{}',
      '.npmrc': npmrc,
      '.gitignore': 'node_modules',
      '.tenuto/config.yaml': 'allow: { hosts: [private.test] }',
    });
    await folder.spawn('bash', ['-ec', commit]).ended;
    const results = await resultsOf(world, folder, [
      bash('npm install @acme/own && git add -A && git commit -qm Add'),
      bash('cat .npmrc'),
      read('.npmrc'),
    ]);
    expect(results).toEqual([
      ok(expect.any(String)),
      ok(`@acme:registry=${PRIVATE}/\n`),
      failed('closed to agents'),
    ]);
    expect((await folder.spawn('git', ['show', 'HEAD:.npmrc']).ended).stdout).toBe(npmrc);
  });
});

test("a worktree's set-up installs from a mirror, in one package of a monorepo, with an install script", async () => {
  net.npm(net.local.http, 'left', { manifest: { scripts: { postinstall: 'touch /tmp/built built' } } });
  net.home.write({ '.npmrc': `${QUIET}registry=${net.local.http}` });
  const root = net.project({
    '.gitignore': 'node_modules',
    'package.json': JSON.stringify({ workspaces: ['app'], allowScripts: { left: true } }),
    'app/package.json': JSON.stringify({ name: 'app', dependencies: { left: '1' } }),
  });
  await root.spawn('bash', ['-ec', commit]).ended;
  const run = await root
    .within('app')
    .run('worktree(setup="npm install") => [ Bash:"ls ../node_modules/left/built" ]');
  expect(run).toMatchObject({ status: 'completed', error: null });
});
