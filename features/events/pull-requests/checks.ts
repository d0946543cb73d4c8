import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { cut } from '../../../protocol/text';
import { GitHubError } from '../github/errors';
import type { Session } from './session';
import { annotationShape, type CheckRun, checkRunShape, statusShape } from './shapes';
import { outside } from './text';

const LOG_CHARS = 12_000;
const SUMMARY_CHARS = 4000;
const ANNOTATIONS = 30;

/** A `held` check was cancelled or wants a person, so no change to the code would help. */
type State = 'passed' | 'failed' | 'pending' | 'held';

const STATES: Record<string, State> = {
  success: 'passed',
  neutral: 'passed',
  skipped: 'passed',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
  pending: 'pending',
};

/** A check run, or a commit status. */
export interface Check {
  name: string;
  state: State;
  summary: string;
  run?: CheckRun;
}

/** The latest word of each check on one commit. */
export async function checksOf({ github }: Session, ref: string): Promise<Check[]> {
  const runs = await github.all(checkRunShape, 'GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ref });
  const statuses = await github.all(statusShape, 'GET /repos/{owner}/{repo}/commits/{ref}/statuses', { ref });
  // Statuses come newest first. Check runs are already only the latest.
  const latest = new Map(statuses.toReversed().map((status) => [status.context.toLowerCase(), status]));
  return [
    ...runs.map((run): Check => {
      const { name, status, conclusion, output } = run;
      const state = status === 'completed' ? (STATES[conclusion] ?? 'held') : 'pending';
      return { name, state, summary: lines(conclusion, output?.title, output?.summary, output?.text), run };
    }),
    ...[...latest.values()].map(({ context, state, description, target_url }): Check => {
      return {
        name: context,
        state: STATES[state] ?? 'held',
        summary: lines(state, description, target_url),
      };
    }),
  ];
}

/** What an agent needs to fix a check. */
export async function explain(session: Session, { name, summary, run }: Check): Promise<string> {
  const annotations = run && (await ifKept(annotationsOf(session, run)));
  const log = run?.app?.slug === 'github-actions' ? await ifKept(logOf(session, run)) : undefined;
  return outside(
    'failed_check',
    lines(`${name}: ${cut(session.hide(summary), SUMMARY_CHARS)}`, annotations, log),
  );
}

async function annotationsOf(session: Session, { id, output }: CheckRun): Promise<string> {
  if (output?.annotations_count === 0) return '';
  const route = 'GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations';
  const all = await session.github.all(annotationShape, route, { check_run_id: id });
  const rank = ({ annotation_level }: (typeof all)[number]): number =>
    annotation_level === 'failure' ? 0 : 1;
  return all
    .sort((left, right) => rank(left) - rank(right))
    .slice(0, ANNOTATIONS)
    .map(({ path, start_line, message }) => `${path}:${start_line ?? 1}: ${cut(session.hide(message), 500)}`)
    .join('\n');
}

/** A job of GitHub Actions has the id of its check run. */
async function logOf(session: Session, { id }: CheckRun): Promise<string> {
  const route = 'GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs';
  const text = z.union([
    z.string(),
    z.instanceof(ArrayBuffer).transform((bytes) => Buffer.from(bytes).toString()),
  ]);
  const log = await session.github.request(text, route, { job_id: id });
  return `The end of its log:\n${session.hide(excerptOf(log)).slice(-LOG_CHARS).toWellFormed()}`;
}

/** Up to the last error, since what follows is the job's clean-up. It is longer than needed, so that no cut halves a secret. */
function excerptOf(log: string): string {
  const error = log.lastIndexOf('##[error]');
  const end = error < 0 ? -1 : log.indexOf('\n', error);
  const tail = (end < 0 ? log : log.slice(0, end)).slice(-LOG_CHARS * 10);
  return stripVTControlCharacters(tail).replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
}

/** Logs expire, and not every token may read them. */
async function ifKept(reading: Promise<string>): Promise<string> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof GitHubError) || error.retryAt !== undefined) throw error;
    return `(Not all of its details could be read: ${error.message})`;
  }
}

function lines(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}
