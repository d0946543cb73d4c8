import type { Question, RunStatus, StepRecord } from '../../client';
import { latestOf } from '../../client/display/words';
import type { Colors } from './output';
import { printableLine } from './printable';

export { ago, cost, counted, duration, promptOf, until, valueText } from '../../client/display/words';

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

export function newsOf(step: Partial<StepRecord>): string {
  return printableLine(latestOf(step));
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
