/** What `@on` waits for. A compiled flow holds it, so its fields keep their meaning. */
export type EventFilter =
  | { source: 'file'; pattern: string; settleMs: number }
  | { source: 'push'; branch: string }
  | { source: 'webhook' }
  | GitHubFilter;

export const GITHUB_EVENTS = [
  'issues.opened',
  'issues.labeled',
  'issues.unlabeled',
  'issues.closed',
  'issues.reopened',
  'issue_comment.created',
  'pull_request.opened',
  'pull_request.synchronize',
  'pull_request.ready_for_review',
  'pull_request.labeled',
  'pull_request.unlabeled',
  'pull_request.closed',
  'pull_request.reopened',
  'pull_request_review.submitted',
  'pull_request_review_comment.created',
  'check_run.completed',
] as const;

export type GitHubEvent = (typeof GITHUB_EVENTS)[number];

export interface GitHubFilter {
  source: 'github';
  event: GitHubEvent;
  repo?: string;
  label?: string;
  contains?: string;
  check?: string;
  conclusion?: string[];
  /** Logins in lower case, `writers` or `anyone`. */
  from?: string[];
  everyMs?: number;
}

export interface Trigger {
  on: EventFilter;
  /** How many of its runs go at once. */
  concurrency: number;
}
