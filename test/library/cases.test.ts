import { join, resolve } from 'node:path';
import { openWorkspace } from '../../features';
import { findTests, mergeCoverage } from '../../features/flow-tests';
import { armsOf } from '../../features/flow-tests/coverage';
import { testFlow } from '../../index';
import { expandFolders } from '../../project/flow-files';
import { loadFlow } from '../../project/flows';
import { filesIn } from '../../project/folders';
import { REPOSITORY } from '../support/world';

const cwd = REPOSITORY;
const tests = findTests([join(__dirname, 'cases'), 'library/starter'], cwd);

test.each(tests)('%s', async (file) => {
  expect(await testFlow(file, { cwd })).toMatchObject({ message: null });
});

test('no bundled flow has a warning', () => {
  const flows = expandFolders(['library', 'features'], cwd);
  expect(flows.length).toBeGreaterThan(40);
  expect(flows.flatMap((file) => loadFlow(file, openWorkspace({ cwd })).diagnostics)).toEqual([]);
});

test('those tests take every arm of the library', async () => {
  const all = [
    ...expandFolders(['library/flows'], cwd),
    ...filesIn(join(cwd, 'dist', 'features'), 'plans/flows/*.flow'),
    ...expandFolders(['dist/features/events/flows'], cwd),
  ].flatMap((file) => armsOf(loadFlow(file, openWorkspace({ cwd })).compiled!, new Set()));
  const results = await Promise.all(tests.map((file) => testFlow(file, { cwd })));
  const arms = [...all, ...results.flatMap((result) => result.arms)].map((arm) => ({
    ...arm,
    file: resolve(cwd, arm.file),
  }));
  expect(all.length).toBeGreaterThan(50);
  expect(mergeCoverage(arms).filter(({ taken, file }) => !taken && !file.includes('starter'))).toEqual([]);
});
