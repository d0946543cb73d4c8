import { parseJson } from '../../../interpreter/values';
import { isActive, type Question, type StepRecord } from '../../../protocol/run';
import type { AnswerSignal } from '../../../protocol/schemas';
import type { Update } from './bot';
import { howToAnswer, offerIn } from './content';
import type { Message } from './store';

// What a tap or a reply means. A string is the reason that it means nothing.

const LISTED_AGENTS = 10;

export type Answer = Pick<AnswerSignal, 'decision' | 'note' | 'text'>;

export function answerIn({ kind, text }: Update, message: Message, question: Question): Answer | string {
  if (kind === 'tap') {
    const action = offerIn(text, message)?.action;
    if (action === undefined) return 'That is not a button of this message.';
    if (typeof action === 'number') return { text: question.choices?.[action] };
    return { decision: action === 'default' ? 'approve' : action };
  }
  const words = text.trim();
  if (question.kind === 'text') return { text: question.fields ? withStraightQuotes(words) : words };

  // Words never approve, since they might say no.
  const [, verb, note = ''] = /^(reject|retry)\s*(?::(.*))?$/is.exec(words) ?? [];
  if (!verb) return `Nothing was decided. ${howToAnswer(question)}`;
  return { decision: verb.toLowerCase() === 'retry' ? 'retry' : 'reject', note: note.trim() };
}

/** A phone curls the quotes of a form's JSON. */
function withStraightQuotes(form: string): string {
  return parseJson(form) === undefined ? form.replace(/[“”„]/g, '"') : form;
}

/** Among several agents, the reply has to start with one's name, or with `all`. */
export function tellingIn(
  text: string,
  steps: StepRecord[],
): { text: string; step?: string; all?: boolean } | string {
  const agents = steps.filter((step) => step.isAgent && isActive(step));
  if (agents.length === 0) return 'No agent is running, so nobody was told.';
  const [, wanted = '', rest = ''] = /^\s*(\S+):\s+(\S.*)$/s.exec(text) ?? [];
  if (wanted.toLowerCase() === 'all') return { text: rest, all: true };
  const namesOf = ({ id, name, capture }: StepRecord): string[] => [
    capture ?? name,
    name,
    name.replace(/^\$/, ''),
    id,
  ];
  if (agents.length === 1) return { text };
  if (agents.flatMap(namesOf).some((name) => name.toLowerCase() === wanted.toLowerCase()))
    return { text: rest, step: wanted, all: true };
  const names = [...new Set(agents.map((agent) => `"${namesOf(agent)[0]}:"`))].slice(0, LISTED_AGENTS);
  return `Several agents are running, so nobody was told. Start your reply with ${names.join(', ')} or "all:".`;
}
