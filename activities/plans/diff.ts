import type { Git } from '../../storage/git/git';

const DIFF_CHARS = 200_000;
const PLAIN = ['--no-ext-diff', '--no-textconv', '--no-color'];

/** For a prompt. It starts with the list of files, so that a reader knows what a cut has taken. */
export async function diffBetween(git: Git, from: string, to: string): Promise<string> {
  const diff = await git.run(['diff', ...PLAIN, '--stat=200', '--patch', from, to, '--'], {
    limit: DIFF_CHARS,
  });
  if (diff.length >= DIFF_CHARS - 1)
    return `${diff}\n(The diff is cut here. Read the other files in the working folder.)`;
  return diff || '(Nothing has changed.)';
}
