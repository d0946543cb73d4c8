import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { changesIn } from '../../activities/programs/changes';
import { findRepository } from '../../activities/sandbox/repository';

const cwd = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'changes-'));
const env = { PATH: process.env.PATH!, HOME: cwd };
const shell = (script: string) => execFileSync('sh', ['-ec', script], { cwd, env });

beforeAll(() => {
  shell(`git init -q; echo old > file; echo 'file diff=own' > .gitattributes; git add .
    git -c user.name=A -c user.email=a@example.com commit -qm first
    git config core.hooksPath own-hooks
    for key in core.fsmonitor diff.external diff.own.textconv; do git config $key 'touch ran; :'; done`);
  writeFileSync(join(cwd, 'file'), 'new\n');
});

test("a reviewer gets the changes, and the repository's settings start no program", async () => {
  expect(await changesIn(cwd, env)).toMatch(/ M file\n.*-old\n\+new/s);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test("the sandbox learns where the user's own git looks for hooks", async () => {
  expect((await findRepository(cwd, cwd, env))?.hooks).toBe(join(cwd, 'own-hooks'));
});
