import { whereItFailed } from '../../protocol/failure';
import { promptOf, unquotedContext } from '../../protocol/questions';
import type { Question, Run, RunStatus } from '../../protocol/run';
import { tenutoCommand } from '../../protocol/shell';
import type { NoticeContent } from './dispatch';

export interface Ending extends Pick<Run, 'error'> {
  status: Exclude<RunStatus, 'running' | 'waiting'>;
  output: string;
}

export function questionNotice(run: string, question: Question): NoticeContent {
  const { item, choices, fields, deadline } = question;
  const parts = [
    promptOf(question),
    item && `For: ${item}`,
    choices && `One of: ${choices.join(', ')}`,
    fields && `A JSON object with: ${Object.keys(fields).join(', ')}`,
    deadline && `It times out at ${deadline}.`,
    unquotedContext(question),
  ];
  const message = parts.filter(Boolean).join('\n\n');
  return { event: 'question', title: `${run} needs you`, message, command: answerCommand(run, question) };
}

export function skipNotice(
  schedule: string,
  run: string,
  question: Pick<Question, 'id' | 'kind'>,
): NoticeContent {
  return {
    event: 'skipped',
    title: `${schedule} is skipping runs`,
    message: `${run} waits for a person. Later runs are skipped until it ends.`,
    command: answerCommand(run, question),
  };
}

export function endNotice(run: string, { status, output, error }: Ending): NoticeContent {
  return {
    event: status,
    title: `${run} ${status === 'rejected' || status === 'cancelled' ? 'was ' : ''}${status}`,
    message: error ? `${whereItFailed(error)}: ${error.message}` : output,
    command: tenutoCommand(status === 'failed' ? 'logs' : 'status', run),
  };
}

function answerCommand(run: string, { id, kind }: Pick<Question, 'id' | 'kind'>): string {
  return kind === 'approval' ? tenutoCommand('approve', run, id) : `${tenutoCommand('answer', run, id)} '…'`;
}
