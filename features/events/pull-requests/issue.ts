import { cut } from '../../../protocol/text';
import { issueShape } from '../github/shapes';
import { checksOf } from './checks';
import { claimBranch } from './claim';
import { Remote } from './remote';
import type { Session } from './session';
import { commentShape, type Pull } from './shapes';
import { outside } from './text';

const COMMENT_CHARS = 8000;
const NEWEST_COMMENTS = 30;

export interface Issue {
  number: number;
  title: string;
  url: string;
  isOpen: boolean;
  /** For an agent: the issue, and what people with write access said about it. */
  text: string;
}

/** `given` is `12`, `#12`, `owner/repo#12` or the issue's URL. */
export function numberOf(given: string | number, repository: string): number {
  const forms =
    /^(?:#|([\w.-]+\/[\w.-]+)#|https?:\/\/[^/]+\/([^/]+\/[^/]+)\/(?:issues|pull)\/)?([1-9]\d{0,9})(?:[/?#].*)?$/;
  const [, short, inUrl, number] = forms.exec(String(given).trim()) ?? [];
  if (!number)
    throw new Error(`\`${cut(String(given), 100)}\` is neither the number nor the URL of an issue`);
  const named = short ?? inUrl ?? repository;
  if (named.toLowerCase() !== repository.toLowerCase())
    throw new Error(
      `#${number} is in ${named}, but this is a checkout of ${repository}. Run the flow in a checkout of ${named}`,
    );
  return Number(number);
}

export async function readIssue(session: Session, given: string | number): Promise<Issue> {
  const { github, name } = session;
  const number = numberOf(given, name);
  const params = { issue_number: number };
  const issue = await github.request(issueShape, 'GET /repos/{owner}/{repo}/issues/{issue_number}', params);
  if (issue.pull_request) throw new Error(`#${number} of ${name} is a pull request, not an issue`);
  const comments: string[] = [];
  for (const comment of await github.all(
    commentShape,
    'GET /repos/{owner}/{repo}/issues/{issue_number}/comments',
    params,
  ))
    if (await session.steers(comment))
      comments.push(`${comment.user.login}: ${cut(session.hide(comment.body), COMMENT_CHARS)}`);
  const text = [
    outside('issue', session.hide(`${issue.title}\n\n${issue.body}`)),
    ...comments.slice(-NEWEST_COMMENTS).map((comment) => outside('maintainer_comment', comment)),
  ];
  return {
    number,
    title: session.hide(issue.title),
    url: issue.html_url,
    isOpen: issue.state === 'open',
    text: text.join('\n'),
  };
}

export interface IssueBranch {
  name: string;
  base: string;
  /** Its open pull request, or 0. */
  pr: number;
  /** Another open run that works on it, or empty. */
  run: string;
}

/** Makes the local branch for an issue, from what is on GitHub. It fails now if the work could not be delivered later. */
export async function prepareBranch(
  session: Session,
  issue: number,
  givenBase: string,
): Promise<IssueBranch> {
  const remote = await Remote.of(session);
  const { repository } = remote;
  const { name, pull } = await nameFor(session, issue);
  const base = pull?.base.ref ?? (givenBase || remote.defaultBranch);
  const run = await claimBranch(session.activity, repository, name);
  if (run) return { name, base, pr: pull?.number ?? 0, run };

  const baseTip = await remote.fetchBase(base);
  const start = (await remote.fetch(name)) ?? baseTip;
  await remote.tryPush(start, name);
  await checksOf(session, start);
  if (!(await repository.git.tipOf(name))) await repository.moveBranch(name, start);
  return { name, base, pr: pull?.number ?? 0, run: '' };
}

/** A branch whose pull request was closed or merged is not used again. */
async function nameFor(session: Session, issue: number): Promise<{ name: string; pull?: Pull }> {
  for (let count = 1; ; count++) {
    const name = `tenuto/issue-${issue}${count > 1 ? `-${count}` : ''}`;
    const pulls = await session.pullsFrom(name);
    const pull = pulls.find(({ state }) => state === 'open');
    if (pull || pulls.length === 0) return { name, pull };
  }
}
