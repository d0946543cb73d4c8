import { InvalidArgumentError } from '@commander-js/extra-typings';
import type { CompiledFlow, Value } from '../../index';
import { isObject, parseJson } from '../../interpreter/values';
import { UsageError } from '../../project/errors';

export function sampleEvent(text: string): Record<string, Value> {
  const event = parseJson(text);
  if (!isObject(event))
    throw new InvalidArgumentError('It must be a JSON object, such as {"path": "inbox/a.md"}.');
  return event;
}

export function checkSample({ name, trigger }: CompiledFlow, event: object | undefined): void {
  if (event && !trigger) throw new UsageError(`${name} has no \`@on\`, so it takes no --event`);
}
