import { duration, fixed } from '../analysis/readers';
import type { TriggerSite } from './site';
import { GITHUB_EVENTS, type GitHubEvent, type GitHubFilter } from './trigger';

const SHORTEST_PAUSE_MS = 1000;
const CONCLUSIONS = 'failure timed_out success cancelled neutral skipped action_required stale'.split(' ');
const WITH_TEXT = /^(issue_comment|pull_request_review|.*\.opened)/;

const text = (what: string): ReturnType<typeof fixed<string>> =>
  fixed(what, (given) => given.trim() || undefined);

/** Names with commas between them. */
const listOf = (what: string, isOne: (name: string) => boolean): ReturnType<typeof fixed<string[]>> =>
  fixed(what, (given) => {
    const names = given.split(',').map((name) => name.trim().replace(/^@/, '').toLowerCase());
    return names.every(isOne) ? names : undefined;
  });

const READERS = {
  github: text('an event such as "issues.labeled"'),
  repo: fixed('a repository such as "acme/shop"', (given) => /^\w[\w.-]*\/[\w.-]+$/.exec(given.trim())?.[0]),
  label: text('the name of a label'),
  contains: text('a text such as "/agent"'),
  check: text('the name of a check'),
  conclusion: listOf(`some of ${CONCLUSIONS.join(', ')}`, (name) => CONCLUSIONS.includes(name)),
  from: listOf('"writers", "anyone" or logins, such as "writers, dependabot[bot]"', (name) =>
    /^\w[\w-]*(\[bot\])?$/.test(name),
  ),
  every: duration,
};

export function github(site: TriggerSite): GitHubFilter | undefined {
  const { github: name, every: everyMs, ...options } = site.read(READERS);
  const event = name === undefined ? undefined : eventNamed(name, site);
  if (!event) return undefined;
  if (options.contains && !WITH_TEXT.test(event))
    site.refuse(`${event} has no text for \`contains\``, 'It is for comments, reviews and what is opened.');
  if ((options.check ?? options.conclusion) && event !== 'check_run.completed')
    site.refuse('`check` and `conclusion` are only for checks', 'Write github="check_run.completed".');
  if (everyMs !== undefined && everyMs < SHORTEST_PAUSE_MS)
    site.refuse('GitHub is asked at most once a second', 'Write every=1s, or more.');
  return { source: 'github', event, ...options, everyMs };
}

/** An event of which Tenuto knows one action needs none. */
function eventNamed(name: string, site: TriggerSite): GitHubEvent | undefined {
  const near = GITHUB_EVENTS.filter((event) => event.split('.')[0] === name.split('.')[0]);
  const event = near.find((one) => one === name || (near.length === 1 && !name.includes('.')));
  const known = (near.length > 0 ? near : GITHUB_EVENTS).join(', ');
  if (!event) site.refuse(`"${name}" is not an event that can start a run`, `Use one of: ${known}.`);
  return event;
}
