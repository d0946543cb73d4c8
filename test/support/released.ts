import { execFileSync } from 'node:child_process';
import { mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from './world';

/** The release that wrote format 1. */
const FORMAT_1 = '2f11030';

const BUILD = `
const sources = require('./tsconfig.json').include
  .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name)))
  .filter((file) => /(?<!\\.d)\\.ts$/.test(file));
require('./scripts/compile')(sources, 'dist');
require('./scripts/bundle')(path.resolve('dist'));`;

/**
 * Builds that release from this repository's history, and returns the path of its CLI. It runs on today's packages,
 * so `s3mini`, its client for buckets, is a development dependency.
 */
export function buildRelease(): string {
  const cwd = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'released-'));
  const input = execFileSync('git', ['archive', FORMAT_1], { cwd: REPOSITORY, maxBuffer: Infinity });
  execFileSync('tar', ['-x'], { cwd, input });
  symlinkSync(join(REPOSITORY, 'node_modules'), join(cwd, 'node_modules'));
  execFileSync(process.execPath, ['-e', BUILD], { cwd });
  return join(cwd, 'dist', 'cli', 'main.js');
}
