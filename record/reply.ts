import type { Shape, Value } from '../dsl/compiled-flow';
import type { Result } from '../interpreter';
import { isClosed, type JsonSchema, schemaOf, shapeErrors } from '../interpreter/shapes';
import { isObject, parseJson } from '../interpreter/values';
import type { Expectation } from './agent';

const VERDICT =
  'Set "passed" to true only if the task succeeded and whatever you were asked to check holds: if you ran tests and some fail, it is false. Give the cause in "reason", and your full result in "output".';
const EMPTY = 'If you find nothing, reply with only two quotation marks: ""';

/** A verdict needs an object around the output. So does a strict schema, for anything but an object. */
function isWrapped({ output, verdict }: Expectation): boolean {
  return verdict === true || (output !== undefined && output.type !== 'object' && isClosed(output));
}

function shapeOf(expectation: Expectation): Shape | undefined {
  if (!isWrapped(expectation)) return expectation.output;
  const output = expectation.output ?? { type: 'string' };
  if (!expectation.verdict) return { type: 'object', fields: { output } };
  // The verdict comes last, so that it is written after its grounds.
  return { type: 'object', fields: { output, reason: { type: 'string' }, passed: { type: 'boolean' } } };
}

/** For the model service to enforce. A shape with open parts is only asked for, and checked here. */
export function strictSchema(expectation: Expectation): JsonSchema | undefined {
  const shape = shapeOf(expectation);
  return shape && isClosed(shape) ? schemaOf(shape) : undefined;
}

export function replyInstructions(expectation: Expectation): string {
  const shape = shapeOf(expectation);
  const json =
    shape && `Your final reply must be JSON alone, and fit this schema:\n${JSON.stringify(schemaOf(shape))}`;
  const nothing = isWrapped(expectation)
    ? 'If you find nothing, leave "output" empty.'
    : !(shape && isClosed(shape)) && EMPTY;
  return [json, expectation.verdict && VERDICT, expectation.mayBeEmpty && nothing].filter(Boolean).join('\n');
}

export function readReply(text: string, expectation: Expectation): Result | { problems: string[] } {
  if (expectation.mayBeEmpty && !expectation.verdict && ['', '""'].includes(text))
    return { passed: true, output: '' };
  const shape = shapeOf(expectation);
  if (!shape) return { passed: true, output: text };

  const json = jsonIn(text);
  if (json === undefined) return { problems: ['it is not JSON'] };
  const lacksOnlyWrapper = isWrapped(expectation) && !expectation.verdict && !isObject(json);
  const reply = lacksOnlyWrapper ? { output: json } : json;
  const problems = shapeErrors(reply, shape, 'the reply');
  if (problems.length > 0) return { problems: problems.slice(0, 10) };
  if (!isWrapped(expectation) || !isObject(reply)) return { passed: true, output: reply };

  const { output = '', passed, reason } = reply;
  if (!expectation.verdict || passed) return { passed: true, output };
  return {
    passed: false,
    output,
    error: (typeof reason === 'string' && reason) || 'the agent reports failure',
  };
}

/** Where no schema is enforced, models like to put JSON in a code fence, with a sentence around it. */
function jsonIn(text: string): Value | undefined {
  const whole = parseJson(text);
  if (whole !== undefined) return whole;
  const opening = text.indexOf('```');
  return opening < 0
    ? undefined
    : parseJson(text.slice(text.indexOf('\n', opening), text.lastIndexOf('```')));
}
