import type { Question } from '../../protocol/run';
import type { Ending } from './notify';
import type { News } from './dispatch';

export function questionNews(run: string, question: Question): News {
  const { kind, prompt, context, choices, fields, deadline } = question;
  const parts = [
    prompt.trim() || (kind === 'approval' ? 'Go on?' : 'Your answer?'),
    choices && `One of: ${choices.join(', ')}`,
    fields && `A JSON object with: ${Object.keys(fields).join(', ')}`,
    deadline && `It times out at ${deadline}.`,
    !prompt.includes(context.trim()) && context.trim(),
  ];
  const message = parts.filter(Boolean).join('\n\n');
  return { event: 'question', title: `${run} needs you`, message, command: answerCommand(run, question) };
}

export function skipNews(schedule: string, run: string, question: Pick<Question, 'id' | 'kind'>): News {
  return {
    event: 'skipped',
    title: `${schedule} is skipping runs`,
    message: `${run} waits for a person. Later runs are skipped until it ends.`,
    command: answerCommand(run, question),
  };
}

export function endNews(run: string, { status, output, error }: Ending): News {
  return {
    event: status,
    title: `${run} ${status === 'rejected' || status === 'cancelled' ? 'was ' : ''}${status}`,
    message: error ? `${error.step}: ${error.message}` : output,
    command: commandLine(status === 'failed' ? 'logs' : 'status', run),
  };
}

function answerCommand(run: string, { id, kind }: Pick<Question, 'id' | 'kind'>): string {
  return kind === 'approval' ? commandLine('approve', run, id) : `${commandLine('answer', run, id)} '…'`;
}

function commandLine(...words: string[]): string {
  const quote = (word: string): string =>
    /^[\p{L}\p{N}_./:@-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return ['tenuto', ...words].map(quote).join(' ');
}
