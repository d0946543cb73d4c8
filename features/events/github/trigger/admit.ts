import type { Value } from '../../../../dsl/compiled-flow';
import type { GitHubFilter } from '../../../../dsl/triggers/trigger';
import type { SourceEvent, SourceSite } from '../../source';
import type { GitHub } from '../client';
import { markOf } from '../mark';
import { fullName } from '../repository';
import { identify, type Sighting } from './identity';
import { isPostedByStep } from './own-comments';
import { isFromFork, type Payload } from './payload';

const FAILED = ['failure', 'timed_out'];

type Site = SourceSite<GitHubFilter>;

/** The event that a payload makes for this trigger, if it may start a run. */
export async function admit(
  site: Site,
  github: GitHub,
  given: Payload,
  sighting: Sighting,
): Promise<SourceEvent | undefined> {
  const { on, home } = site;
  // A poll cannot tell who pushed, or who set off a check.
  const hasSender = on.event !== 'pull_request.synchronize' && on.event !== 'check_run.completed';
  const payload = { ...given, sender: hasSender ? given.sender : undefined };
  if (!isWanted(on, payload) || !(await isTrusted(on, github, payload))) return undefined;
  if (await isOwn(site, github, payload, sighting)) return undefined;
  const repository = fullName(github.repository);
  return {
    id: await identify(home, `${repository.toLowerCase()} ${on.event}`, payload, sighting),
    data: dataOf(on, repository, payload),
  };
}

function isWanted(
  { event, label, contains, check, conclusion = FAILED }: GitHubFilter,
  payload: Payload,
): boolean {
  const { issue, pull_request: pull, review, check_run: checked } = payload;
  const labels = payload.label ? [payload.label] : ((issue ?? pull)?.labels ?? []);
  if (label && !labels.some(({ name }) => name.toLowerCase() === label.toLowerCase())) return false;
  if (contains && !textOf(event, payload).toLowerCase().includes(contains.toLowerCase())) return false;
  if (checked) return conclusion.includes(checked.conclusion) && (check ?? checked.name) === checked.name;
  // GitHub wraps each comment on a line, also a run's, in an empty review.
  return review?.state !== 'commented' || review.body !== '';
}

async function isTrusted(
  { from = ['writers'] }: GitHubFilter,
  github: GitHub,
  payload: Payload,
): Promise<boolean> {
  const { sender, pull_request: pull } = payload;
  // It takes write access to push to a branch of the repository itself.
  if (!sender && !(pull && isFromFork(pull, fullName(github.repository)))) return true;
  // Anyone may have pushed to a fork.
  if (!sender) return from.includes('anyone');
  const login = sender.login.toLowerCase();
  if (from.includes(login) && login !== 'writers' && login !== 'anyone') return true;
  if (sender.type === 'Bot') return false;
  return from.includes('anyone') || (from.includes('writers') && github.canWrite(sender.login));
}

async function isOwn(
  { on, home }: Site,
  github: GitHub,
  payload: Payload,
  { at }: Sighting,
): Promise<boolean> {
  if (markOf(textOf(on.event, payload)) !== undefined) return true;
  const said = payload.comment ?? payload.review;
  if (!said) return false;
  const self = await github.self();
  if (self ? said.user.login !== self : said.user.type !== 'Bot') return false;
  const aheadMs = (await github.now()) - Date.now();
  return isPostedByStep(home, said.html_url, Date.parse(at) - aheadMs);
}

/** What the sender wrote. */
function textOf(event: string, { comment, review, issue, pull_request: pull }: Payload): string {
  return (comment ?? review ?? (event.endsWith('.opened') ? (issue ?? pull) : undefined))?.body ?? '';
}

function dataOf({ event }: GitHubFilter, repository: string, payload: Payload): Record<string, Value> {
  const { issue, pull_request: pull } = payload;
  const [name, action] = event.split('.');
  const data = {
    name,
    action,
    number: (issue ?? pull)?.number ?? null,
    repository: { full_name: repository },
    ...payload,
    issue: issue && { ...issue, pull_request: Boolean(issue.pull_request) },
    pull_request: pull && { ...pull, fork: isFromFork(pull, repository) },
  };
  // This drops what is undefined.
  return JSON.parse(JSON.stringify(data)) as Record<string, Value>;
}
