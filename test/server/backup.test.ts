import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyDatabase } from '../../server/backup';

test('an earlier backup is kept, unless the new one is the same', async () => {
  const home = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'backup-'));
  const backups = join(home, 'backups');
  for (const contents of ['first', 'other', 'other', 'third']) {
    writeFileSync(join(home, 'temporal.db'), contents);
    await copyDatabase(home, join(backups, 'old'));
  }
  const contentsOf = (name: string) => [name, readFileSync(join(backups, name, 'temporal.db'), 'utf8')];
  expect(Object.fromEntries(readdirSync(backups).map(contentsOf))).toEqual({
    'old.earlier-1': 'first',
    'old.earlier-2': 'other',
    old: 'third',
  });
});
