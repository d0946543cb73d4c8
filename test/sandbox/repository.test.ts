import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { findRepository } from '../../activities/sandbox/repository';

test("the sandbox learns where the user's own git looks for hooks", async () => {
  const cwd = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'repository-'));
  const env = { PATH: process.env.PATH!, HOME: cwd };
  execFileSync('sh', ['-ec', 'git init -q; git config core.hooksPath own-hooks'], { cwd, env });
  expect((await findRepository(cwd, cwd, env))?.hooks).toBe(join(cwd, 'own-hooks'));
});
