import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { push } from '../../../features/events/push';
import { siteFor, watch } from './support';

/** A project and a colleague's clone, with one remote. */
async function repositories() {
  const site = siteFor({ source: 'push', branch: 'main' } as const);
  const git = (folder: string, command: string, env = {}) =>
    execFileSync('git', ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com', ...command.split(' ')], {
      cwd: join(site.project, '..', folder),
      env: { ...site.variables, ...env },
      stdio: 'pipe',
    })
      .toString()
      .trim();
  const commit = (folder: string, message: string, env = {}) =>
    git(folder, `commit --allow-empty -m ${message}`, env);
  git('.', 'init --bare -b main remote');
  git('.', 'clone remote project');
  commit('project', 'first');
  git('project', 'push origin HEAD:main');
  git('.', 'clone remote other');
  const look = await watch(push, site);
  let later = 0;
  const poll = () => look((later += 20_000));
  const moves = async () => (await poll()).events.map(({ data }) => `${data.message}@${data.remote}`);
  return { site, git, commit, poll, moves };
}

test('a move gives one event, on whichever side it is seen first', async () => {
  const { git, commit, poll, moves } = await repositories();
  const before = git('project', 'rev-parse HEAD');
  commit('project', 'mine');
  const mine = git('project', 'rev-parse HEAD');
  expect((await poll()).events.map(({ data }) => data)).toEqual([
    { branch: 'main', commit: mine, before, remote: '', author: 'Ada', message: 'mine' },
  ]);
  git('project', 'push');
  expect(await moves()).toEqual([]);

  git('other', 'pull');
  commit('other', 'theirs');
  git('other', 'push');
  expect(await moves()).toEqual(['theirs@origin']);
  expect(git('project', 'rev-parse origin/main')).toBe(mine);
  git('project', 'pull');
  expect(await moves()).toEqual([]);
});

test("a run's own commits give none, unless a person's come with them", async () => {
  const { site, git, commit, moves } = await repositories();
  const ofRun = await push.beforeRun!(site, { id: '1', data: {} }, 'run');
  commit('project', 'own', ofRun);
  git('project', 'push');
  expect(await moves()).toEqual([]);
  commit('project', 'person');
  commit('project', 'own', ofRun);
  expect(await moves()).toEqual(['own@']);
});

test("runs that commit to each other's branches go round once", async () => {
  const { site, commit, poll, moves } = await repositories();
  const onRelease = { ...site, on: { ...site.on, branch: 'release' } };
  const first = { id: '1', data: {} };
  commit('project', 'theirs', await push.beforeRun!(onRelease, first, 'run'));
  const { events } = await poll();
  expect(events).toHaveLength(1);
  expect(await push.beforeRun!(site, events[0], 'run')).toEqual({
    GIT_COMMITTER_NAME: 'Tenuto (on release, main)',
  });

  commit('project', 'back', await push.beforeRun!(onRelease, { ...first, note: ['main'] }, 'run'));
  expect(await moves()).toEqual([]);
});

test('a remote that cannot be read is reported, and its move is seen later', async () => {
  const { site, git, commit, poll, moves } = await repositories();
  const [remote, away] = [join(site.project, '../remote'), join(site.project, '../away')];
  commit('other', 'theirs');
  git('other', 'push');
  renameSync(remote, away);
  expect(await poll()).toMatchObject({
    events: [],
    warning: expect.stringContaining('origin cannot be read'),
  });
  renameSync(away, remote);
  expect(await moves()).toEqual(['theirs@origin']);
});
