import type { Answer } from '../interpreter';
import { shapeErrors } from '../interpreter/shapes';
import { parseJson } from '../interpreter/values';
import type { Question } from '../protocol/run';
import type { AnswerSignal } from '../protocol/schemas';
import { dollars } from '../protocol/usage';

/** What a signal means as an answer to this question, or the reason that it is none. */
export function readAnswer(
  { decision, note, text }: AnswerSignal,
  question: Question,
  above?: number,
): Answer | string {
  const { id, kind, choices, fields } = question;
  if (decision === 'reject') return { decision, note: note ?? text ?? '' };
  if (decision === 'retry') {
    return question.canRetry
      ? { decision, note: note ?? text ?? '' }
      : `${id} has no step before it to run again`;
  }
  // Words are never taken for an approval: they might say no.
  if (kind === 'approval') {
    return decision
      ? { decision, value: note ?? text ?? '' }
      : `${id} needs a decision: approve, reject or retry`;
  }

  const given = text ?? (decision && (note ?? question.default));
  if (given === undefined) return `${id} needs an answer in words`;
  if (above !== undefined) {
    const amount = Number(given.trim().replace(/^\$/, ''));
    return Number.isFinite(amount) && amount > above
      ? { decision: 'approve', value: amount }
      : `the new budget must be a number above ${dollars(above)}`;
  }
  if (fields) {
    const form = parseJson(given);
    if (form === undefined)
      return `${id} is a form: answer with a JSON object that has ${Object.keys(fields).join(', ')}`;
    const problems = shapeErrors(form, { type: 'object', fields }, 'the form', question.secret);
    return problems.length > 0 ? problems.join('; ') : { decision: 'approve', value: form };
  }
  if (!choices || question.secret) return { decision: 'approve', value: given };
  const choice = choices.includes(given)
    ? given
    : choices.find((one) => one.toLowerCase() === given.trim().toLowerCase());
  return choice === undefined
    ? `${id} takes one of: ${choices.join(', ')}`
    : { decision: 'approve', value: choice };
}
