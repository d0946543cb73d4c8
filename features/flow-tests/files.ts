import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../project/errors';
import { displayPath, filesIn } from '../../project/folders';

const PATTERNS = ['**/*.flow.test', '.tenuto/flows/**/*.flow.test'];

/** The targets, with each folder replaced by the flow tests in it. */
export function findTests(targets: string[], cwd = process.cwd()): string[] {
  const paths = targets.flatMap((target) => {
    const path = resolve(cwd, target);
    if (!existsSync(path)) throw new UsageError(`${target} does not exist`);
    if (!statSync(path).isDirectory()) {
      if (target.endsWith('.flow.test')) return path;
      throw new UsageError(
        `${target} is not a .flow.test file; a test names its flow with \`flow: ./path.flow\``,
      );
    }
    const found = filesIn(path, PATTERNS);
    if (found.length === 0)
      throw new UsageError(`there is no .flow.test file in ${target === '.' ? 'this folder' : target}`);
    return found;
  });
  return [...new Set(paths.map((path) => displayPath(path, cwd)))];
}
