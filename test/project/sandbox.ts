import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import { dirname, join } from 'node:path';

const CLI = join(__dirname, '../../dist/cli/main.js');

const root = realpathSync(mkdtempSync(join(os.tmpdir(), 'tenuto-flows-')));
afterAll(() => rmSync(root, { recursive: true }));

/** A project and an empty home folder. Names that start with `~/` are in the home folder. */
export function sandbox(files: Record<string, string | Buffer>) {
  const base = mkdtempSync(join(root, 'case-'));
  const [cwd, home] = [join(base, 'project'), join(base, 'home')];
  mkdirSync(join(cwd, '.tenuto'), { recursive: true });
  jest.spyOn(os, 'homedir').mockReturnValue(home);
  for (const [name, content] of Object.entries(files)) {
    const path = name.startsWith('~/') ? join(home, name.slice(2)) : join(cwd, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  return {
    cwd,
    read: (name: string): string => readFileSync(join(cwd, name), 'utf8'),
    tenuto(args: string[], input = '') {
      const options = { cwd, input, env: { HOME: home }, encoding: 'utf8' } as const;
      const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
      return { status, stdout, stderr };
    },
  };
}
