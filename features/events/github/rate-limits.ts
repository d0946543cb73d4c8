import { setTimeout as sleep } from 'node:timers/promises';
import { GitHubError } from './errors';

/** A longer wait is left to the caller, who can make it durable. */
const LONGEST_WAIT_MS = 10_000;
const BETWEEN_WRITES_MS = 1000;
const SECONDARY_WAIT_MS = 60_000;
const LONGEST_SECONDARY_WAIT_MS = 3_600_000;

export interface Answer {
  status: number;
  headers: Record<string, string | number | undefined>;
}

/** Keeps one token's requests within GitHub's rules: one at a time, a second between writes, and none while limited. */
export class RateLimits {
  private last: Promise<unknown> = Promise.resolve();
  private limitedUntil = 0;
  private nextWriteAt = 0;
  private refusals = 0;

  inTurn<T>(isWrite: boolean, signal: AbortSignal | undefined, send: () => Promise<T>): Promise<T> {
    const turn = this.last.then(async () => {
      if (this.limitedUntil - Date.now() > LONGEST_WAIT_MS) throw this.error();
      const at = Math.max(this.limitedUntil, isWrite ? this.nextWriteAt : 0);
      // A timer may fire a millisecond early.
      while (Date.now() < at) await sleep(at - Date.now(), undefined, { signal });
      return send().finally(() => {
        if (isWrite) this.nextWriteAt = Date.now() + BETWEEN_WRITES_MS;
      });
    });
    this.last = turn.catch(() => undefined);
    return turn;
  }

  /** Notes what an answer says of the limits. True if the request was refused because of one. */
  note({ status, headers }: Answer, message = ''): boolean {
    const retryAfterMs = Number(headers['retry-after']) * 1000;
    const isUsedUp = String(headers['x-ratelimit-remaining']) === '0';
    // Only its words tell a secondary limit with no header from a lack of rights.
    const isRefused =
      status === 429 || (status === 403 && (isUsedUp || retryAfterMs >= 0 || /rate limit/i.test(message)));
    // The reset is by GitHub's clock, which this machine's may not match.
    const now = Date.parse(String(headers.date)) || Date.now();
    const resetMs = isUsedUp ? Number(headers['x-ratelimit-reset']) * 1000 - now : NaN;
    const stated = [isRefused ? retryAfterMs : NaN, resetMs].filter(Number.isFinite);
    const unstated = isRefused
      ? Math.min(SECONDARY_WAIT_MS * 2 ** this.refusals, LONGEST_SECONDARY_WAIT_MS)
      : 0;
    this.limitedUntil = Date.now() + (stated.length > 0 ? Math.max(...stated) : unstated);
    this.refusals = isRefused ? this.refusals + 1 : 0;
    return isRefused;
  }

  error(): GitHubError {
    const until = new Date(this.limitedUntil).toISOString();
    return new GitHubError(`GitHub's rate limit is reached until ${until}`, 429, this.limitedUntil);
  }
}
