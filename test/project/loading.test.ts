import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { REPOSITORY } from '../support/world';

const DIST = join(REPOSITORY, 'dist');

// A worker compiles scheduled flows, and may do so after an upgrade has changed the files under it.
test('compiling a flow loads none of the files that an upgrade replaces', () => {
  const script = `
    const { compileText } = require('./project/flows');
    const before = new Set(Object.keys(require.cache));
    const { plan } = compileText('Bash:"date":day -> Bash:"echo {day}"', 'a.flow', process.cwd(), process.cwd());
    const later = Object.keys(require.cache).filter((file) => !before.has(file) && file.startsWith(process.cwd()));
    console.log(JSON.stringify({ name: plan.name, later }));
  `;
  const printed = execFileSync(process.execPath, ['-e', script], { cwd: DIST, env: {}, encoding: 'utf8' });
  expect(JSON.parse(printed)).toEqual({ name: 'a', later: [] });
});
