import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findTests } from '../../features/flow-tests';
import { testFlow } from '../../index';
import { project } from './project';

const CASES = join(__dirname, '../cases');

test.each(findTests(['.'], CASES))('%s', async (file) => {
  const cwd = project({ [file]: readFileSync(join(CASES, file)) });
  expect(await testFlow(file, { cwd })).toMatchObject({ passed: true, message: null });
});
