import { UsageError } from '../../../project/errors';
import type { Variables } from '../../../project/variables';
import { Git } from '../../../storage/git/git';

export interface Repository {
  owner: string;
  repo: string;
}

const NAME = /^(\w[\w.-]*)\/(?!\.\.?$)([\w.-]+)$/;
/** `https://host/owner/name`, `ssh://git@host/owner/name` or `git@host:owner/name`. */
const REMOTE =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/@]*@)?([^/:]+):\/?)(.+?)(?:\.git)?\/*$/;

export function parseRepository(name: string): Repository {
  const [, owner, repo] = NAME.exec(name) ?? [];
  if (!owner || !repo) throw new UsageError(`"${name}" is not a repository. Write it as owner/name`);
  return { owner, repo };
}

export function fullName({ owner, repo }: Repository): string {
  return `${owner}/${repo}`;
}

/** That of the remote `origin`, or of the only remote. With no remote at a host, it is the one that GitHub Actions names. */
export async function findRepository(cwd: string, variables: Variables): Promise<Repository> {
  // As it is written: `insteadOf` may lead to a mirror.
  const { stdout } = await new Git(cwd, variables).attempt(['config', '--get-regexp', '^remote\\..*\\.url$']);
  const remotes = [...stdout.matchAll(/^remote\.(.+)\.url (.*)$/gm)];
  const remote =
    remotes.find(([, name]) => name === 'origin') ?? (remotes.length === 1 ? remotes[0] : undefined);
  const [, inUrl, inShortForm, path = ''] = REMOTE.exec(remote?.[2] ?? '') ?? [];
  const host = inUrl ?? inShortForm;
  // The same name on github.com may be a stranger's. An SSH alias, such as `work`, says nothing about its host.
  const isElsewhere =
    !variables.GITHUB_API_URL && host?.includes('.') && !/(^|\.)github\.com(-|$)/i.test(host);
  if (isElsewhere)
    throw new UsageError(
      `the git remote is at ${host}, not github.com. For GitHub Enterprise, set GITHUB_API_URL`,
    );
  if (NAME.test(path)) return parseRepository(path);
  if (variables.GITHUB_REPOSITORY) return parseRepository(variables.GITHUB_REPOSITORY);
  throw new UsageError(
    `${cwd} has no git remote \`origin\` on GitHub. Add one, or set GITHUB_REPOSITORY to owner/name`,
  );
}
