import { join, resolve } from 'node:path';
import { expandFolders, loadFlow } from '../../client/flows';
import { findTests, mergeCoverage, testFlow } from '../../client/testing';
import { armsOf } from '../../client/testing/coverage';
import { REPOSITORY } from '../support/world';

const cwd = REPOSITORY;
const tests = findTests([join(__dirname, 'cases'), 'library/starter'], cwd);

test.each(tests)('%s', async (file) => {
  expect(await testFlow(file, { cwd })).toMatchObject({ message: null });
});

test('no bundled flow has a warning', () => {
  const flows = expandFolders(['library'], cwd);
  expect(flows.length).toBeGreaterThan(40);
  expect(flows.flatMap((file) => loadFlow(file, cwd).diagnostics)).toEqual([]);
});

test('those tests take every arm of the library', async () => {
  const all = expandFolders(['library/flows'], cwd).flatMap((file) =>
    armsOf(loadFlow(file, cwd).plan!, new Set()),
  );
  const results = await Promise.all(tests.map((file) => testFlow(file, { cwd })));
  const arms = [...all, ...results.flatMap((result) => result.arms)].map((arm) => ({
    ...arm,
    file: resolve(cwd, arm.file),
  }));
  expect(all.length).toBeGreaterThan(50);
  expect(mergeCoverage(arms).filter(({ taken, file }) => !taken && !file.includes('starter'))).toEqual([]);
});
