/** What `@on` waits for. A compiled flow holds it, so its fields keep their meaning. */
export type EventFilter =
  | { source: 'file'; pattern: string; settleMs: number }
  | { source: 'push'; branch: string }
  | { source: 'webhook' }
  | GitHubFilter;

export interface GitHubFilter {
  source: 'github';
  /** Such as `issues.labeled`. */
  event: string;
  label?: string;
}

export interface Trigger {
  on: EventFilter;
  /** How many of its runs go at once. */
  concurrency: number;
}
