import { createHash } from 'node:crypto';
import { modelsFor } from '../../project/model-choice';
import type { Message, Progress, ToolResult, Turn, TurnRequest } from '../../protocol/step';
import { NO_USAGE } from '../../protocol/usage';
import type { BlobStore } from '../../storage/blobs';
import type { ActivityContext } from '../context';
import { Conversation, type ToolOutput } from './conversation';

// Stops an agent that goes round in circles, which no budget does on a free model. A round is the tool calls of one turn.

const HOUR_MS = 3_600_000;
const REMEMBERED_ROUNDS = 40;
const MARK_CHARS = 4;
/** A round that takes this long is taken for a wait, as when an agent polls. */
const LEAST_WAIT_MS = 5000;
/** The machine may have slept, or the run may have waited for a person. */
const MOST_COUNTED_MS = HOUR_MS;
/** An agent is warned at each fifth of a limit. */
const WARNINGS = 5;

type Count = 'fruitless' | 'repeated' | 'waitedMs' | 'compactions' | 'rounds';

interface Limit {
  most: number;
  /** Up to this count, a good agent needs no warning. */
  usual?: number;
  describe: (count: number) => string;
}

const LIMITS: Record<Count, Limit> = {
  fruitless: {
    most: 50,
    describe: (count) =>
      `${count} turns in a row only made calls that failed or gave the same result as before`,
  },
  repeated: { most: 500, describe: (count) => `${count} turns in a row made no new call that succeeded` },
  waitedMs: {
    most: 10 * HOUR_MS,
    describe: (ms) => `${Math.floor(ms / HOUR_MS)} hours have passed with no new call that succeeded`,
  },
  compactions: {
    most: 5,
    usual: 1,
    describe: (count) => `the same calls have filled the model's context ${count} times in a row`,
  },
  rounds: { most: 10_000, usual: 7000, describe: (count) => `the step has taken ${count} turns` },
};
const ADVICE =
  'If this goes on, the step will be stopped. Try something different, or give your final reply and say what is in your way. If you are waiting for something, sleep 30 seconds or more between checks.';
const READ_LESS = 'If this goes on, the step will be stopped. Ask your tools for less at a time.';

const AFRESH = { fruitless: 0, repeated: 0, waitedMs: 0, compactions: 0 };

/** The calls of a round that succeeded, with what each gave. */
export type Round = { call: string; result: string }[];

/** Takes a turn of Tenuto's own agent, unless its calls have stopped leading anywhere. */
export async function unlessStuck(
  { home: { blobs }, settings }: ActivityContext,
  request: TurnRequest,
  takeTurn: (request: TurnRequest) => Promise<Turn>,
): Promise<Turn> {
  const { conversation, message, persona } = request;
  const before = request.progress ?? { ...AFRESH, rounds: 0, seen: '', at: Date.now() };
  const results = 'results' in message ? message.results : [];
  const progress =
    conversation && results.length > 0
      ? afterRound(before, await roundOf(blobs, conversation, results), Date.now() - before.at)
      : before;
  const { error, warning } = verdictOn(before, progress);
  if (error && conversation) {
    const model = modelsFor(persona, settings)[0] ?? persona.runner;
    return { next: 'fail', error: `the agent is stuck: ${error}`, conversation, model, usage: NO_USAGE };
  }
  const turn = await takeTurn(
    warning
      ? { ...request, message: await withNote(blobs, message, `[Tenuto: ${warning}. ${ADVICE}]`) }
      : request,
  );
  return countingCompaction(blobs, turn, { ...progress, at: Date.now() });
}

/** A compaction is slow and dear, so it has a low limit of its own. */
async function countingCompaction(blobs: BlobStore, turn: Turn, before: Progress): Promise<Turn> {
  if (turn.next !== 'continue' || turn.isShort || !('text' in turn.message))
    return { ...turn, progress: before };
  const conversation = await Conversation.load(blobs, turn.conversation);
  // Only a compaction leaves a conversation empty.
  if (conversation.entries.length > 0) return { ...turn, progress: before };
  const progress = { ...before, compactions: before.compactions + 1 };
  const { error, warning } = verdictOn(before, progress);
  // The notes are not lost: a retry starts from them.
  if (error) {
    const { head } = await conversation.with({ role: 'user', ...turn.message });
    const { usage, model } = turn;
    return { next: 'fail', error: `the agent is stuck: ${error}`, conversation: head, usage, model };
  }
  const message = warning
    ? await withNote(blobs, turn.message, `[Tenuto: ${warning}. ${READ_LESS}]`)
    : turn.message;
  return { ...turn, message, progress };
}

export function afterRound(before: Progress, round: Round, tookMs: number): Progress {
  const calls = markOf(round.map(({ call }) => call));
  const mark = calls + markOf(round.map(({ result }) => result));
  const seen: string[] = before.seen.match(new RegExp(`.{${2 * MARK_CHARS}}`, 'g')) ?? [];
  // Calls whose results keep changing must not crowd the others out.
  const others = seen.filter((earlier) => !earlier.startsWith(calls));
  const hasSucceeded = round.length > 0;
  const after = {
    ...before,
    rounds: before.rounds + 1,
    seen: hasSucceeded ? [...others, mark].slice(-REMEMBERED_ROUNDS).join('') : before.seen,
  };
  if (hasSucceeded && others.length === seen.length) return { ...after, ...AFRESH };
  if (tookMs >= LEAST_WAIT_MS)
    return { ...after, ...AFRESH, waitedMs: before.waitedMs + Math.min(tookMs, MOST_COUNTED_MS) };
  const repeated = before.repeated + 1;
  if (hasSucceeded && !seen.includes(mark)) return { ...after, repeated, fruitless: 0, compactions: 0 };
  return { ...after, repeated, fruitless: before.fruitless + 1 };
}

export function verdictOn(before: Progress, after: Progress): { error?: string; warning?: string } {
  const counts = Object.keys(LIMITS) as Count[];
  const stage = (progress: Progress, count: Count): number =>
    Math.floor((progress[count] * WARNINGS) / LIMITS[count].most);
  const describe = (count?: Count): string | undefined => count && LIMITS[count].describe(after[count]);
  return {
    error: describe(counts.find((count) => after[count] >= LIMITS[count].most)),
    warning: describe(
      counts.find(
        (count) => after[count] > (LIMITS[count].usual ?? 0) && stage(after, count) > stage(before, count),
      ),
    ),
  };
}

async function roundOf(blobs: BlobStore, conversation: string, results: ToolResult[]): Promise<Round> {
  const calls = await Conversation.lastCalls(blobs, conversation);
  const outputs = await Promise.all(results.map((result) => outputOf(blobs, result)));
  return calls.flatMap(({ name, input }, index) => {
    const { content, is_error } = outputs[index] ?? {};
    return is_error ? [] : { call: JSON.stringify([name, input]), result: JSON.stringify(content ?? '') };
  });
}

async function outputOf(blobs: BlobStore, result: ToolResult): Promise<ToolOutput> {
  return 'blob' in result ? blobs.getJson<ToolOutput>(result.blob) : { content: result.text };
}

/** Short, because it travels in the history. A collision costs one round of a limit. */
function markOf(texts: string[]): string {
  const hash = createHash('sha256').update(JSON.stringify([...new Set(texts)].sort()));
  return hash.digest('base64').slice(0, MARK_CHARS);
}

async function withNote(blobs: BlobStore, message: Message, text: string): Promise<Message> {
  if ('text' in message) return { ...message, text: `${message.text}\n\n${text}` };
  const last = message.results.at(-1);
  if (!last) return message;
  const { content = [], ...rest } = await outputOf(blobs, last);
  const noted = typeof content === 'string' ? `${content}\n\n${text}` : [...content, { type: 'text', text }];
  const blob = await blobs.putJson({ ...rest, content: noted });
  return { ...message, results: [...message.results.slice(0, -1), { blob }] };
}
