import { mkdtempSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { undo } from '../../activities/sandbox/undo';
import { isUnreviewed } from '../../project/unreviewed';
import { Home } from '../../storage/home';

const HOOKS = '[core]\n\thooksPath = .husky\n';

test.each([
  ['has just ended', { exit: Date.now() + 60_000 }, true],
  ['was killed', { started: Date.now() }, true],
  ['ended yesterday', { exit: Date.now() - 86_400_000 }, false],
  ['began before the machine started', { started: 1000 }, false],
])('what changed after the start of a command that %s', async (_, marks, isSuspect) => {
  const folder = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'undo-'));
  const home = new Home(join(folder, 'home'));
  const spool = home.spool('run/step').create();
  for (const [name, ms] of Object.entries(marks)) {
    writeFileSync(spool.file(name), '');
    utimesSync(spool.file(name), ms / 1000, ms / 1000);
  }
  const [file, dotenv] = [join(folder, 'config'), join(folder, '.env')];
  writeFileSync(file, HOOKS);
  writeFileSync(dotenv, 'A=1');

  const before = { absent: [], links: [], flowFolders: [], gitConfigs: [{ file, text: '' }] };
  await undo({ ...before, dotenvs: [[dotenv, 'undefined']] }, spool);
  expect(readFileSync(file, 'utf8')).toBe(isSuspect ? '' : HOOKS);
  expect(isUnreviewed(home.path, dotenv)).toBe(isSuspect);
});
