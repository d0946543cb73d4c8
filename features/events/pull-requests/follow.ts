import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { detachSignal } from '../../../activities/context';
import { oneLine } from '../../../protocol/text';
import { GitError } from '../../../storage/git/git';
import { GitHubError } from '../github/errors';
import { type Check, checksOf, explain } from './checks';
import { commentOnce, openQuestions, questionShape } from './comments';
import { Remote } from './remote';
import { PATIENCE_MS, type Session } from './session';
import type { Pull } from './shapes';
import { outside } from './text';

/** Looks come quickly after a change, and then ever more slowly. */
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
/** In an outage, GitHub may refuse a good token. A refusal that lasts this long is meant. */
const REFUSED_MS = 15 * 60_000;
const NO_CHECKS_MS = 15 * 60_000;
const STALLED_MS = 2 * 3_600_000;

const FIXES_PER_CHECK = 3;
const ROUNDS = 20;
const QUESTIONS_PER_ROUND = 20;
const CHECKS_EXPLAINED = 5;

const STUCK = 'Tenuto could not fix them. Run them again, push a fix, or say in a comment what to do.';

/** What one wait tells the flow, and hands on to the next wait. */
export const newsShape = z.object({
  kind: z.enum(['work', 'notice', 'merged', 'closed', 'expired']),
  /** For a person. */
  message: z.string(),
  /** For an agent, if there is work. */
  task: z.string(),
  pr: z.number(),
  questions: z.array(questionShape),
  memory: z.object({
    until: z.number(),
    rounds: z.number(),
    /** How often each check was fixed since the checks last passed, or a person last spoke. */
    fixes: z.array(z.tuple([z.string(), z.number()])),
    /** The failures that an agent was given, each as its commit and name. */
    tried: z.array(z.string()),
    /** The last notice, so that it is not repeated. */
    noticed: z.string(),
    /** GitHub's lists may lag behind a reply. */
    answered: z.array(z.string()),
  }),
});
export type News = z.output<typeof newsShape>;
type Memory = News['memory'];

/** Waits until a pull request needs something or is over. It is one activity, so a quiet week adds nothing to the history. */
export async function follow(session: Session, pr: number, limitMs: number, earlier?: Memory): Promise<News> {
  const { step } = session.activity;
  const until =
    earlier?.until ?? (await step.part('start').once(() => Promise.resolve(Date.now() + limitMs)));
  const memory = earlier ?? { until, rounds: 0, fixes: [], tried: [], noticed: '', answered: [] };
  const watch = new Watch(session, pr, memory);
  let refusedMs = 0;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.25, LONGEST_PAUSE_MS)) {
    try {
      const news = await session.patiently(() => watch.look(), Math.max(until - Date.now(), PATIENCE_MS));
      if (news) return news;
      refusedMs = 0;
    } catch (error) {
      if (!(error instanceof GitHubError || error instanceof GitError) || refusedMs >= REFUSED_MS)
        throw error;
      refusedMs += pause;
    }
    await sleep(pause, undefined, { signal: detachSignal() });
  }
}

export class Watch {
  /** The state of the last look. */
  private seen = '';

  constructor(
    private readonly session: Session,
    private readonly pr: number,
    private readonly memory: Memory,
  ) {}

  async look(): Promise<News | undefined> {
    const { session, memory } = this;
    const pull = await session.pull(this.pr);
    if (pull.state !== 'open') {
      const kind = pull.merged_at ? 'merged' : 'closed';
      return this.news(kind, `${pull.html_url} was ${kind}.`);
    }
    const checks = await checksOf(session, pull.head.sha);
    const state = stateOf(pull, checks);
    if (Date.now() >= memory.until)
      return this.news(
        'expired',
        `${pull.html_url} is still open, and the time to follow it is over. ${state.text}`,
      );

    const questions = (await openQuestions(session, this.pr))
      .filter(({ id }) => !memory.answered.includes(id))
      .slice(0, QUESTIONS_PER_ROUND);
    const failed = checks.filter((check) => check.state === 'failed');
    const toFix = questions.length > 0 ? failed : failed.filter((check) => this.isWorthFixing(pull, check));
    if (questions.length > 0 || toFix.length > 0)
      return (await this.isCurrent(pull)) ? this.work(pull, toFix, questions) : undefined;

    const key = `${pull.head.sha}-${state.name}`;
    // Checks appear one by one, so a single look may have seen only the quickest.
    const isSteady = this.seen === key;
    if (!isSteady) session.activity.step.report({ action: `following ${pull.html_url}. ${state.text}` });
    this.seen = key;
    const since = await session.activity.step.part(key).once(() => Promise.resolve(Date.now()));
    if (!isSteady || key === memory.noticed || Date.now() < since + state.tellAfterMs) return undefined;
    if (!(await this.isCurrent(pull))) return undefined;
    const text = failed.length > 0 ? `${state.text} ${STUCK}` : state.text;
    if (failed.length > 0) await this.say('stuck', text);
    const fixes = state.name === 'passed' ? [] : memory.fixes;
    return this.news('notice', `${pull.html_url}: ${text}`, { noticed: key, fixes });
  }

  /** Not if an agent has seen this very failure and changed nothing, or has fixed the check too often. */
  private isWorthFixing({ head }: Pull, { name }: Check): boolean {
    const { tried, fixes } = this.memory;
    return !tried.includes(`${head.sha} ${name}`) && (new Map(fixes).get(name) ?? 0) < FIXES_PER_CHECK;
  }

  /** For some moments after a push, GitHub still shows the pull request with its old head. */
  private async isCurrent({ head }: Pull): Promise<boolean> {
    return (await (await Remote.of(this.session)).tipOf(head.ref)) === head.sha;
  }

  private async work(
    pull: Pull,
    failed: Check[],
    questions: Awaited<ReturnType<typeof openQuestions>>,
  ): Promise<News> {
    const { session, memory } = this;
    const { sha } = pull.head;
    const names = [...new Set(failed.map(({ name }) => name))];
    const fixes = new Map(questions.length > 0 ? [] : memory.fixes);
    if (memory.rounds >= ROUNDS) await this.giveUp(pull);

    for (const name of names) fixes.set(name, (fixes.get(name) ?? 0) + 1);
    const task = questions.map(({ text }) => text);
    for (const check of failed.slice(0, CHECKS_EXPLAINED)) task.push(await explain(session, check));
    const others = failed.slice(CHECKS_EXPLAINED).map(({ name }) => name);
    if (others.length > 0) task.push(outside('failed_check', `These failed too: ${list(others)}`));
    const message = `${pull.html_url}: failed checks: ${failed.length}, comments to answer: ${questions.length}`;
    return {
      ...this.news('work', message, {
        rounds: memory.rounds + 1,
        fixes: [...fixes],
        tried: [
          ...new Set([
            ...memory.tried.filter((one) => one.startsWith(sha)),
            ...names.map((name) => `${sha} ${name}`),
          ]),
        ],
      }),
      task: task.join('\n'),
      questions: questions.map(({ id, url, thread }) => ({ id, url, thread })),
    };
  }

  private async giveUp({ html_url }: Pull): Promise<never> {
    const reason = `it has worked on it ${ROUNDS} times, which is the limit of one run`;
    await this.say('stopped', `Tenuto has stopped following this pull request: ${reason}.`);
    throw new Error(`Tenuto has stopped following ${html_url}: ${reason}. Start a new run to go on`);
  }

  /** At most once between two rounds of a run's work. */
  private async say(topic: string, text: string): Promise<void> {
    const { session, pr, memory } = this;
    await commentOnce(session, pr, `${topic}-${memory.until}-${memory.rounds}`, session.publish(text));
  }

  private news(kind: News['kind'], message: string, learned: Partial<Memory> = {}): News {
    return { kind, message, task: '', pr: this.pr, questions: [], memory: { ...this.memory, ...learned } };
  }
}

/** Where a pull request stands, and how long it may stand there before a person is told. */
function stateOf(
  { mergeable, base }: Pull,
  checks: Check[],
): { name: string; text: string; tellAfterMs: number } {
  const those = (state: Check['state']): string =>
    list(checks.filter((check) => check.state === state).map(({ name }) => name));
  if (those('failed'))
    return { name: 'failed', text: `These checks fail: ${those('failed')}.`, tellAfterMs: 0 };
  if (mergeable === false)
    return { name: 'conflict', text: `It conflicts with ${base.ref}.`, tellAfterMs: 0 };
  if (checks.length === 0) return { name: 'none', text: 'No check has reported.', tellAfterMs: NO_CHECKS_MS };
  if (those('pending'))
    return {
      name: 'pending',
      text: `These checks have not finished: ${those('pending')}.`,
      tellAfterMs: STALLED_MS,
    };
  if (those('held'))
    return {
      name: 'held',
      text: `These checks were cancelled or need a person: ${those('held')}.`,
      tellAfterMs: 0,
    };
  return { name: 'passed', text: 'All checks pass.', tellAfterMs: 0 };
}

function list(names: string[]): string {
  return oneLine(names.join(', '), 500);
}
