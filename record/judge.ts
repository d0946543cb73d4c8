import type { Shape } from '../dsl/compiled-flow';
import type { Decision, DecisionRequest, Result } from '../interpreter';
import { asText, isObject } from '../interpreter/values';
import { quoted } from '../protocol/tags';
import type { RunView } from './view';

// How a choice's questions are put to a model, and how its reply is read.

const NONE = 'none';

export function judgePrompt({ questions, exclusive, evidence }: DecisionRequest): string {
  const task = exclusive
    ? `Pick the one that fits the evidence best, or "${NONE}" if none fits.`
    : 'Say for each whether it holds.';
  const listed = questions.map(({ question }, index) => `${keyOf(index)}: ${question}`);
  return `${quoted('evidence', evidence)}\n\n${task}\n\n${listed.join('\n')}`;
}

export function judgeShape({ questions, exclusive }: DecisionRequest): Shape {
  const keys = questions.map((_, index) => keyOf(index));
  const answers: Record<string, Shape> = exclusive
    ? { pick: { type: 'enum', values: [...keys, NONE] } }
    : Object.fromEntries(keys.map((key) => [key, { type: 'boolean' }]));
  return { type: 'object', fields: { reason: { type: 'string' }, ...answers } };
}

/** Reads the judge's reply, and shows the decision in the view. */
export function judgementOf(
  { execution, questions, exclusive }: DecisionRequest,
  { passed, output, error }: Result,
  costUsd: number,
  view: RunView,
): Decision {
  if (!passed || !isObject(output)) return { error: error ?? 'the model gave no answer' };
  const holds = questions.map((_, index) =>
    exclusive ? output.pick === keyOf(index) : output[keyOf(index)] === true,
  );
  const reason = asText(output.reason ?? '');
  const answers = Object.fromEntries(questions.map(({ key }, index) => [key, holds[index] === true]));
  view.decided({ id: execution.id, answers, reason, costUsd });
  return { holds, reason };
}

function keyOf(index: number): string {
  return `condition_${index + 1}`;
}
