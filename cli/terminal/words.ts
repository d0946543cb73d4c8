import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { latestOf } from '../../display/words';
import type { Question, RunStatus, StepRecord } from '../../index';
import { tenutoCommand } from '../../protocol/shell';

// How runs, steps and questions are put into words, the same in every command.

type Status = RunStatus | StepRecord['status'];

const STATUS_STYLES: Record<Status, { mark: string; color: 'cyan' | 'yellow' | 'green' | 'red' | 'dim' }> = {
  running: { mark: '●', color: 'cyan' },
  waiting: { mark: '?', color: 'yellow' },
  passed: { mark: '✓', color: 'green' },
  completed: { mark: '✓', color: 'green' },
  failed: { mark: '✗', color: 'red' },
  rejected: { mark: '✗', color: 'yellow' },
  cancelled: { mark: '−', color: 'dim' },
};

export function inColorOf(status: Status, text: string, colors: Colors): string {
  return colors[STATUS_STYLES[status].color](text);
}

export function markOf(status: Status, colors: Colors): string {
  return inColorOf(status, STATUS_STYLES[status].mark, colors);
}

export function progressText(step: Partial<StepRecord>): string {
  return printableLine(latestOf(step));
}

export function commandLine(...words: string[]): string {
  return printableLine(tenutoCommand(...words));
}

export function howToSend(run: string, event: string): string {
  return `It waits for an event: ${commandLine('send', run, event)} <data>`;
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
