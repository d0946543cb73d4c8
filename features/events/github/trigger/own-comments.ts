import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readText } from '../../../../storage/files';
import type { Home } from '../../../../storage/home';
import { Lock } from '../../../../storage/lock';
import type { Spool } from '../../../../storage/spool';

/** `gh issue comment`, `gh pr review`, or an address of the API that takes comments. */
const COMMENTS = /\bgh\s+(issue|pr)\b.*\b(comment|review)\b|\/(comments|reviews)\b/;
/** How the address of a comment ends. `gh` and the API both give it. */
const ANCHOR = /#(issuecomment-|discussion_r)\d+/g;
/** GitHub's times, and so the difference between its clock and ours, have whole seconds. */
const SLACK_MS = 2000;
const LONGEST_STEP_MS = 24 * 3_600_000;
const OUTPUT_BYTES = 1024 * 1024;

/** A comment that a `Bash` step posts has no mark. It is known by its time, `at`, which is by this machine's clock. */
export function isPostedByStep(home: Home, url: string, at: number): boolean {
  const starts = join(home.path, 'starts');
  return namesIn(starts)
    .filter((run) => (changedAt(join(starts, run)) ?? 0) > at - LONGEST_STEP_MS)
    .flatMap((run) =>
      namesIn(join(starts, run)).map((part) => home.spool(`${run}/${part.replaceAll('.', '/')}`)),
    )
    .some((job) => hasPosted(job, url, at));
}

function hasPosted(job: Spool, url: string, at: number): boolean {
  const startedAt = changedAt(job.file('script')) ?? Infinity;
  if (at < startedAt - SLACK_MS || !COMMENTS.test(readText(job.file('script')) ?? '')) return false;
  if (Lock.isHeld(job.file('job.lock'))) return true;
  if (at > (changedAt(job.file('exit')) ?? startedAt) + SLACK_MS) return false;
  const printed = job.tail('stdout', OUTPUT_BYTES).match(ANCHOR);
  return printed?.some((anchor) => url.endsWith(anchor)) ?? true;
}

function changedAt(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs;
}
