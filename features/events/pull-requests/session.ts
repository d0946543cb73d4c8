import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { type ActivityContext, detachSignal } from '../../../activities/context';
import { trustedVariables } from '../../../activities/sandbox/program';
import { secretValues } from '../../../activities/sandbox/variables';
import { GitHub } from '../github/client';
import { GitHubError } from '../github/errors';
import { markOf } from '../github/mark';
import { fullName } from '../github/repository';
import { isPostedByStep } from '../github/trigger/own-comments';
import { type Comment, type Pull, pullShape } from './shapes';
import { publicText, withoutSecrets } from './text';

export const PATIENCE_MS = 24 * 3_600_000;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const ACCESS_KEPT_MS = 5 * 60_000;

/** Git could not reach the remote, for a reason that may pass. */
export class RemoteAway extends Error {}

/** One step's dealings with GitHub. */
export class Session {
  /** Each look at a busy pull request would else ask about every comment's author. */
  private readonly writers = new LRUCache<string, boolean>({ max: 10_000, ttl: ACCESS_KEPT_MS });

  private constructor(
    readonly activity: ActivityContext,
    readonly github: GitHub,
    private readonly secrets: string[],
  ) {}

  static async open(activity: ActivityContext): Promise<Session> {
    const { cwd, secrets } = activity.context;
    const github = await GitHub.open({ variables: trustedVariables(activity), cwd, signal: detachSignal() });
    return new Session(activity, github, [
      github.token,
      ...activity.unseal(secrets),
      ...secretValues(activity),
    ]);
  }

  /** `owner/repo` */
  get name(): string {
    return fullName(this.github.repository);
  }

  /**
   * Waits out an outage or a rate limit, and then begins `work` again. GitHub may have taken a request whose reply was
   * lost, so `work` must look before it writes.
   */
  async patiently<T>(work: () => Promise<T>, patienceMs = PATIENCE_MS): Promise<T> {
    // Not by the clock, since a laptop that wakes after a weekend has no network at first.
    let waitedMs = 0;
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      try {
        return await work();
      } catch (error) {
        const stated = error instanceof GitHubError ? error.retryAt : undefined;
        if (stated === undefined && !(error instanceof RemoteAway)) throw error;
        const isLimit = error instanceof GitHubError && error.status === 429;
        if (waitedMs >= patienceMs && !isLimit) throw error;
        const waitMs = Math.max((stated ?? 0) - Date.now(), pause);
        if (!isLimit) waitedMs += waitMs;
        const retryAt = new Date(Date.now() + waitMs);
        this.activity.step.report({ action: (error as Error).message, retryAt: retryAt.toISOString() });
        await sleep(waitMs, undefined, { signal: detachSignal() });
        this.activity.step.report({});
      }
    }
  }

  /** For what goes to GitHub. */
  publish(text: string): string {
    return publicText(text, this.secrets);
  }

  /** For what goes to an agent, or into the history. */
  hide(text: string): string {
    return withoutSecrets(text, this.secrets);
  }

  pull(number: number): Promise<Pull> {
    return this.github.request(pullShape, 'GET /repos/{owner}/{repo}/pulls/{pull_number}', {
      pull_number: number,
    });
  }

  /** Open or not. Those from a fork's branch of the same name are left out. */
  pullsFrom(branch: string): Promise<Pull[]> {
    const head = `${this.github.repository.owner}:${branch}`;
    return this.github.all(pullShape, 'GET /repos/{owner}/{repo}/pulls', { head, state: 'all' });
  }

  /** A token is often a person's own, so the author does not tell a run's comments from theirs. */
  async steers({ user, body, html_url, created_at, submitted_at }: Comment): Promise<boolean> {
    const { activity, github } = this;
    if (body.trim() === '' || markOf(body) !== undefined || !(await this.canWrite(user.login))) return false;
    if (user.login !== (await github.self())) return true;
    const aheadMs = (await github.now()) - Date.now();
    return !isPostedByStep(activity.home, html_url, Date.parse(created_at || submitted_at) - aheadMs);
  }

  /** The marks of what Tenuto has posted among these. Anyone can type a mark, so its author counts too. */
  async marksIn(comments: Comment[]): Promise<Set<string>> {
    const marks = new Set<string>();
    for (const { user, body } of comments) {
      const mark = markOf(body);
      if (mark !== undefined && (await this.isTrusted(user.login))) marks.add(mark);
    }
    return marks;
  }

  /** Only an app that was installed in the repository can comment as a bot. */
  private async isTrusted(login: string): Promise<boolean> {
    return login.endsWith('[bot]') || this.canWrite(login);
  }

  private async canWrite(login: string): Promise<boolean> {
    const known = this.writers.get(login);
    if (known !== undefined) return known;
    const answer = await this.github.canWrite(login);
    this.writers.set(login, answer);
    return answer;
  }
}
