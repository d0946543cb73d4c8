import prettyMs from 'pretty-ms';
import type { Question, RunStatus, StepRecord, Value } from '../../client';
import type { Colors } from './output';
import { printableLine } from './printable';

// How runs, steps and questions are put into words, the same in every command.

type Status = RunStatus | StepRecord['status'];

const LOOKS: Record<Status, { mark: string; color: 'cyan' | 'yellow' | 'green' | 'red' | 'dim' }> = {
  running: { mark: '●', color: 'cyan' },
  waiting: { mark: '?', color: 'yellow' },
  passed: { mark: '✓', color: 'green' },
  completed: { mark: '✓', color: 'green' },
  failed: { mark: '✗', color: 'red' },
  rejected: { mark: '✗', color: 'yellow' },
  cancelled: { mark: '−', color: 'dim' },
};

export function inColorOf(status: Status, text: string, colors: Colors): string {
  return colors[LOOKS[status].color](text);
}

export function markOf(status: Status, colors: Colors): string {
  return inColorOf(status, LOOKS[status].mark, colors);
}

export function duration(ms: number): string {
  return ms < 10_000
    ? `${(Math.max(0, ms) / 1000).toFixed(1)}s`
    : prettyMs(ms, { unitCount: 2, secondsDecimalDigits: 0 });
}

export function ago(time: string): string {
  return `${prettyMs(Math.max(1000, Date.now() - Date.parse(time)), { compact: true })} ago`;
}

export function until(time: string): string {
  return prettyMs(Math.max(1000, Date.parse(time) - Date.now()), { unitCount: 2, secondsDecimalDigits: 0 });
}

export function cost(usd: number): string {
  if (usd === 0) return '';
  return usd < 0.001 ? '<$0.001' : `$${usd.toFixed(usd < 1 ? 3 : 2)}`;
}

/** What there is to say about a step just now. */
export function newsOf({ action, retryAt, error, message, kept }: Partial<StepRecord>): string {
  if (kept) return message === 'skipped' ? message : 'kept from before';
  const retry = retryAt && Date.parse(retryAt) > Date.now() ? `next try in ${until(retryAt)}: ` : '';
  return printableLine((action ? retry + action : (error ?? message ?? '')).slice(0, 300));
}

export function promptOf({ prompt, kind }: Question): string {
  return prompt.trim() || (kind === 'approval' ? 'Go on?' : 'Your answer?');
}

export function valueText(value: Value): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

/** A command to copy. Its words may come from a flow or a model, so they are quoted where they need it. */
export function commandLine(...words: string[]): string {
  const quote = (word: string): string =>
    /^[\p{L}\p{N}_./:@-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return printableLine(['tenuto', ...words].map(quote).join(' '));
}

export function howToAnswer(run: string, question: Question): string {
  const { id, kind, choices, fields, canRetry } = question;
  if (kind === 'approval')
    return `${commandLine('approve', run, id)}   (or reject${canRetry ? ', retry' : ''})`;
  const form =
    fields &&
    `'{${Object.keys(fields)
      .map((name) => `"${name}": …`)
      .join(', ')}}'`;
  const answer = `${commandLine('answer', run, id)} ${printableLine(form ?? `<${choices?.join('|') ?? 'text'}>`)}`;
  return question.default && !question.secret
    ? `${answer}   (approve for ${printableLine(question.default)})`
    : answer;
}
