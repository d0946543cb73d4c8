import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../support/world';
import { edit } from './calls';

/** One attempt at a call, in a process that is killed just before or after the file gets its new content. */
const ATTEMPT = `
const fs = require('node:fs');
const { dist, home, cwd, step, call, dies } = JSON.parse(process.argv[1]);
const rename = fs.renameSync;
fs.renameSync = (from, to) => {
  if (to.startsWith(home)) return rename(from, to);
  if (dies !== 'before') rename(from, to);
  if (dies) process.kill(process.pid, 'SIGKILL');
};
const { ActivityContext } = require(dist + '/activities/context');
const { builtInTools } = require(dist + '/activities/tools/built-in');
const { Home } = require(dist + '/storage/home');
const context = { run: 'run', project: cwd, cwd, environment: 'none', secrets: [], spool: 'run/' + step };
const activity = new ActivityContext({ home: new Home(home), project: cwd, name: 'worker' }, context);
fs.mkdirSync(home + '/environments', { recursive: true });
fs.writeFileSync(home + '/environments/none.json', JSON.stringify({ shell: process.env, dotenv: {} }));
builtInTools(activity, { env: [], readOnly: false }, []).run(call, activity.step.part(1)).then(({ content }) => console.log(content));
`;

test.each(['before', 'after'])('an edit is applied once when its worker dies %s the write', (moment) => {
  const [home, cwd] = ['home-', 'work-'].map((name) =>
    mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, name)),
  );
  const attempt = (step: string, dies?: string) => {
    const input = {
      dist: join(REPOSITORY, 'dist'),
      home,
      cwd,
      step,
      dies,
      call: edit('list', 'end', `${step} end`),
    };
    const env = { HOME: home, TENUTO_SANDBOX: 'off' };
    return spawnSync(process.execPath, ['-e', ATTEMPT, JSON.stringify(input)], { env, encoding: 'utf8' });
  };
  writeFileSync(join(cwd, 'list'), 'end');

  expect(attempt('mine', moment).signal).toBe('SIGKILL');
  expect(attempt('other').stdout).toBe('Edited list.\n');
  expect(attempt('mine').stdout).toBe('Edited list.\n');
  expect(readFileSync(join(cwd, 'list'), 'utf8')).toBe(
    moment === 'before' ? 'other mine end' : 'mine other end',
  );
  expect(readdirSync(cwd)).toEqual(['list']);
});
