import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import { dirname, join } from 'node:path';
import { testFlow } from '../../index';

let scratch: string;

beforeEach(() => {
  scratch = realpathSync(mkdtempSync(join(os.tmpdir(), 'tenuto-flow-test-')));
  jest.spyOn(os, 'homedir').mockReturnValue(join(scratch, 'home'));
});

afterEach(() => {
  jest.restoreAllMocks();
  rmSync(scratch, { recursive: true });
});

/** Writes the files into this test's folder, and gives its path. */
export function project(files: Record<string, string | Buffer>): string {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch, name)), { recursive: true });
    writeFileSync(join(scratch, name), content);
  }
  return scratch;
}

export const testFile = (frontMatter: string, flow = '') => `---\n${frontMatter}\n---\n${flow}\n`;

export function check(frontMatter: string, flow = '', others: Record<string, string> = {}) {
  return testFlow('a.flow.test', { cwd: project({ 'a.flow.test': testFile(frontMatter, flow), ...others }) });
}

export const messageOf = async (...args: Parameters<typeof check>) => (await check(...args)).message;
