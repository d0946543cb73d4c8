import { InvalidArgumentError } from '@commander-js/extra-typings';
import type { CompiledFlow, Value } from '../../index';
import { isObject, parseJson } from '../../interpreter/values';
import { UsageError } from '../../project/errors';

const SAMPLES = {
  file: '{"path": "inbox/a.md"}',
  push: '{"commit": "HEAD"}',
  webhook: '{"body": {"name": "Ada"}}',
  github: '{"number": 1}',
};

export function sampleEvent(text: string): Record<string, Value> {
  const event = parseJson(text);
  if (!isObject(event)) throw new InvalidArgumentError(`It must be a JSON object, such as ${SAMPLES.file}.`);
  return event;
}

/** A run that is started by hand has no event, unless it is given one. */
export function checkSample(flow: CompiledFlow, event: object | undefined): void {
  const { name, trigger, body } = flow;
  if (event && !trigger) throw new UsageError(`${name} has no \`@on\`, so it takes no --event`);
  if (!event && trigger && JSON.stringify(body).includes('"variable":"event"'))
    throw new UsageError(
      `${name} reads {event}. Give it a sample, as in --event '${SAMPLES[trigger.on.source]}', or use \`tenuto trigger add\``,
    );
}
