import { isDeepStrictEqual } from 'node:util';
import type { Value } from '../../dsl';
import type { Ending } from '../../interpreter';
import { isObject } from '../../interpreter/values';
import { difference } from './difference';
import { keysOf } from './mock-queue';
import type { Expectations } from './spec';
import type { TracedStep } from './trace';

export interface Observed {
  ending: Ending;
  vars: Record<string, Value>;
  steps: TracedStep[];
}

type Unmet = string | undefined;

/** One message for each expectation that does not hold. */
export function unmetOf(expect: Expectations, { ending, vars, steps }: Observed): string[] {
  const path = steps.map(({ node }) => node.name);
  // A variable is empty text until it is first captured.
  const valueOf = (name: string): Value => (Object.hasOwn(vars, name) ? (vars[name] ?? null) : '');
  const unmet = [
    checkStatus(expect.status, ending),
    expect.error && checkError(expect.error, ending),
    expect.path && !isDeepStrictEqual(expect.path, path) ? difference('path', expect.path, path) : undefined,
    ...[...expect.vars].map(([name, value]) => checkValue(`vars.${name}`, value, valueOf(name))),
    expect.winners &&
      checkValue(
        'winners',
        expect.winners,
        steps.flatMap(({ winner }) => winner ?? []),
      ),
    expect.output === undefined ? undefined : checkValue('output', expect.output, ending.output),
    ...[...expect.prompts].map(([key, parts]) => checkPrompt(key, parts, steps)),
    ...[...expect.conversations].map(([key, parts]) => checkConversation(key, parts, steps)),
  ];
  return unmet.filter((message) => message !== undefined);
}

function checkStatus(expected: Ending['status'], { status, error }: Ending): Unmet {
  if (status === expected) return undefined;
  return `status is ${status}, not ${expected}${error ? `\n${quote(`${error.step}: ${error.message}`)}` : ''}`;
}

function checkError(parts: string[], { error }: Ending): Unmet {
  return error ? checkText('error', parts, error.message) : 'error: the run ended without one';
}

function checkValue(what: string, expected: Value, actual: Value): Unmet {
  if (isDeepStrictEqual(expected, actual)) return undefined;
  // Short texts are quoted, so that spaces at their ends show.
  const byLine = [expected, actual].every((value) => typeof value === 'string' && value.includes('\n'));
  const linesOf = (value: Value): string[] =>
    (byLine && typeof value === 'string' ? value : JSON.stringify(value, withSortedFields, 2)).split('\n');
  return difference(what, linesOf(expected), linesOf(actual));
}

function withSortedFields(_key: string, value: Value): Value {
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}

function lastCalled(key: string, steps: TracedStep[]): TracedStep | undefined {
  return (
    steps.findLast(({ node }) => node.capture === key) ??
    steps.findLast(({ node }) => keysOf(node).includes(key))
  );
}

/** `parts` has a text for each prompt of the conversation, in order. */
function checkConversation(key: string, parts: string[], steps: TracedStep[]): Unmet {
  const prompts: string[] = [];
  for (let step = lastCalled(key, steps); step; step = step.continued) prompts.unshift(step.prompt ?? '');
  const what = `conversations.${key}`;
  if (prompts.length === 0) return `${what}: the step did not run`;
  if (prompts.length !== parts.length)
    return `${what}: the number of its prompts is ${prompts.length}, not ${parts.length}:\n${prompts.map(quote).join('\n\n')}`;
  return prompts
    .map((prompt, index) => checkText(`${what}[${index}]`, parts.slice(index, index + 1), prompt))
    .find((unmet) => unmet !== undefined);
}

function checkPrompt(key: string, parts: string[], steps: TracedStep[]): Unmet {
  const step = lastCalled(key, steps);
  if (step?.prompt !== undefined) return checkText(`prompts.${key}`, parts, step.prompt);
  return `prompts.${key}: the step ${step ? 'was given no prompt' : 'did not run'}`;
}

function checkText(what: string, parts: string[], text: string): Unmet {
  const missing = parts.filter((part) => !text.includes(part)).map((part) => JSON.stringify(part));
  return missing.length > 0 ? `${what} does not contain ${missing.join(' or ')}:\n${quote(text)}` : undefined;
}

function quote(text: string): string {
  return text.replace(/^/gm, '  │ ').replace(/ +$/gm, '');
}
