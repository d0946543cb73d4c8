import type { Variables } from '../../project/variables';
import { Git } from '../../storage/git/git';

const LIMIT_CHARS = 200_000;

/** For a reviewer's prompt. Most programs can be kept read-only only by taking away their shell, and so git. */
export async function changesIn(cwd: string, env: Variables): Promise<string> {
  const git = new Git(cwd, env);
  const outputOf = async (...args: string[]): Promise<string> => {
    // Without git, outside a repository, or before its first commit, there is simply no output.
    const { stdout } = await git.attempt(args, { limit: LIMIT_CHARS }).catch(() => ({ stdout: '' }));
    return stdout.length >= LIMIT_CHARS ? `${stdout}\n(cut here)\n` : stdout;
  };
  const changes =
    (await outputOf('status', '--short')) +
    (await outputOf('diff', '--no-ext-diff', '--no-textconv', '--no-color', 'HEAD'));
  return changes && `\n\n<uncommitted_changes>\n${changes}</uncommitted_changes>`;
}
