import { execFile } from 'node:child_process';
import type { Variables } from '../../project/variables';

const LIMIT_BYTES = 200_000;

/** For a reviewer's prompt. Most programs can be kept read-only only by taking away their shell, and so git. */
export async function changesIn(cwd: string, env: Variables): Promise<string> {
  const git = (...args: string[]): Promise<string> =>
    new Promise((resolve) => {
      // Outside a repository, or before its first commit, there is simply no output.
      execFile(
        'git',
        ['--no-optional-locks', ...args],
        { cwd, env, maxBuffer: LIMIT_BYTES },
        (error, stdout) => resolve(error instanceof RangeError ? `${stdout}\n(cut here)\n` : stdout),
      );
    });
  const changes =
    (await git('status', '--short')) + (await git('diff', '--no-ext-diff', '--no-color', 'HEAD'));
  return changes && `\n\n<uncommitted_changes>\n${changes}</uncommitted_changes>`;
}
