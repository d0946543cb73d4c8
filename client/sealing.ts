import { shapeErrors } from '../interpreter/shapes';
import { isObject, parseJson } from '../interpreter/values';
import { TenutoError } from '../project/errors';
import type { Question } from '../protocol/run';
import type { AnswerSignal } from '../protocol/schemas';
import { mapSecretParts, secretParts } from '../record/secret-answers';
import type { Vault } from '../storage/vault';

/** The answer as it may enter history. Returns the reason instead if a secret form cannot be taken. */
export async function sealedAnswer(
  vault: Vault,
  signal: AnswerSignal,
  { secret, fields, choices }: Question,
): Promise<AnswerSignal | string> {
  if (!secret) return signal;
  // Whatever comes with a refusal is shown to later steps, so it is left out if it was typed as the answer.
  if (signal.decision === 'reject' || signal.decision === 'retry') return { ...signal, text: undefined };
  const given = signal.text ?? (signal.decision === 'approve' ? signal.note : undefined);
  if (given === undefined) return { ...signal, note: undefined };
  if (choices && !choices.includes(given))
    throw new TenutoError(`the answer must be one of: ${choices.join(', ')}`);
  const form = fields && parseJson(given);
  if (!fields || !isObject(form)) return { ...signal, note: undefined, text: await vault.seal(given) };

  const shape = { type: 'object', fields } as const;
  const problems = shapeErrors(form, shape, 'the form');
  if (problems.length > 0) return problems.join('; ');
  const tokens = new Map<string, string>();
  for (const part of secretParts(form, shape)) tokens.set(part, await vault.seal(part));
  const sealed = mapSecretParts(form, shape, (part) => tokens.get(part) ?? '');
  return { ...signal, note: undefined, text: JSON.stringify(sealed) };
}
