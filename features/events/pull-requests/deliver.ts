import type { ActivityContext } from '../../../activities/context';
import { patchForAgents } from '../../../activities/git/agent-patch';
import { trustedVariables } from '../../../activities/sandbox/program';
import { oneLine } from '../../../protocol/text';
import { Repository } from '../../../storage/git/repository';
import { Worktree } from '../../../storage/git/worktree';
import { GitHubError } from '../github/errors';
import { withMark } from '../github/mark';
import { Branch, sharedRef } from './branch';
import { oneAtATime } from './comments';
import type { Session } from './session';
import { type Pull, pullShape } from './shapes';

const TITLE_CHARS = 200;

export interface Changes {
  /** Against the base, without the files that agents may not read. */
  diff: string;
  files: string;
  /** The files of GitHub Actions among what is not pushed yet. They run with the repository's secrets. */
  workflows: string[];
  folder: string;
}

export async function commitChanges(session: Session, base: string, message: string): Promise<Changes> {
  const branch = await Branch.of(session, base);
  const { git } = branch;
  const head = await branch.commit(message);
  const start = await branch.start();
  const unpushed = [(await branch.shared()) ?? start, head];
  return {
    diff: session.hide(patchForAgents(session.activity, await git.diff(start, head))),
    files: await git.run(['diff', '--no-color', '--stat=100', '--stat-count=50', start, head, '--']),
    workflows: await git.list(
      'diff',
      '--name-only',
      '--no-renames',
      '-z',
      ...unpushed,
      '--',
      '.github/workflows',
      '.github/actions',
    ),
    folder: git.cwd,
  };
}

/** What the worktree holds and GitHub lacks gives way, if the two conflict. */
export async function pullBranch(session: Session, base: string): Promise<string> {
  const branch = await Branch.of(session, base);
  await branch.commit('Unfinished work');
  await branch.takeIn({ givesWay: true });
  return branch.git.head();
}

export interface Pushed {
  /** Whether the work is on GitHub. It is not if it gave way, or if the pull request is over. */
  isPushed: boolean;
  /** The commit with the work. Empty if nothing had changed. */
  commit: string;
}

/** For a pull request, work that conflicts with a reviewer's gives way, since it can be done again on top of theirs. */
export async function pushBranch(
  session: Session,
  given: { base: string; message: string; pr?: number },
): Promise<Pushed> {
  const pull = given.pr ? await session.pull(given.pr) : undefined;
  if (pull && pull.state !== 'open') return { isPushed: false, commit: '' };
  const branch = await Branch.of(session, pull?.base.ref ?? given.base);
  if (pull && pull.head.ref !== branch.name)
    throw new Error(`${pull.html_url} is from the branch ${pull.head.ref}, not from ${branch.name}`);
  // A later attempt may find the branch moved, or pushed already.
  const { work, isNew } = await session.activity.step.part('work').once(async () => {
    const head = await branch.commit(given.message);
    return { work: head, isNew: head !== ((await branch.shared()) ?? (await branch.start())) };
  });
  const tip = await branch.push({ givesWay: pull !== undefined });
  const isPushed = !isNew || (await branch.git.contains(tip, work));
  return { isPushed, commit: isNew && isPushed ? work : '' };
}

export interface Proposal {
  title: string;
  body: string;
  base: string;
  /** The issue that a merge closes. */
  closes?: number;
}

/** Opens the pull request of the worktree's branch, unless it has one. */
export async function openPull(
  session: Session,
  { title, body, base, closes }: Proposal,
): Promise<{ number: number; url: string }> {
  const branch = await Branch.of(session, base);
  const [tip, shared] = [await branch.remote.tipOf(branch.name), await branch.shared()];
  // One that was closed at this very commit was opened by an earlier attempt.
  const find = async (): Promise<Pull | undefined> => {
    const pulls = await session.pullsFrom(branch.name);
    return (
      pulls.find(({ state }) => state === 'open') ?? pulls.find(({ head }) => head.sha === (tip ?? shared))
    );
  };
  const create = async (): Promise<Pull> => {
    if (!tip)
      throw new Error(`${branch.name} is not on GitHub. Push it first, with \`tenuto:github-push()\``);
    // It comes first, where no open code fence can swallow it.
    const text = `${closes ? `Closes #${closes}\n\n` : ''}${session.publish(body)}`;
    try {
      return await session.github.request(pullShape, 'POST /repos/{owner}/{repo}/pulls', {
        title: oneLine(session.publish(title), TITLE_CHARS) || branch.name,
        body: withMark(text, 'pull-request'),
        head: branch.name,
        base: branch.base,
      });
    } catch (error) {
      // GitHub allows a branch only one, and another machine may have been quicker.
      const other = error instanceof GitHubError && error.status === 422 && (await find());
      if (other) return other;
      throw error;
    }
  };
  const { number, html_url } = await oneAtATime(session, branch.name, async () => (await find()) ?? create());
  return { number, url: html_url };
}

/** Removes a branch and its worktree from this machine, if all their work was pushed. */
export async function tidyBranch(activity: ActivityContext, branch: string): Promise<void> {
  const repository = await Repository.around(activity.context.cwd, trustedVariables(activity));
  const shared = await repository.git.resolve(sharedRef(branch));
  const worktree = Worktree.recorded(repository, branch);
  if (!shared || !worktree) return;
  const isSaved =
    worktree.isWhole &&
    (await worktree.holdsOnly(shared)) &&
    (await worktree.unreachableCommits()).length === 0;
  if (isSaved || worktree.state.removal) await worktree.remove(shared);
}
