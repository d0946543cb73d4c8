import type { Value } from '../dsl/compiled-flow';
import { jsonBytes, MAX_INLINE_BYTES } from '../protocol/inline';
import type { Run } from '../protocol/run';
import { ValueStore } from '../record/value-store';
import type { WorkerContext } from './context';

type Values = Pick<Run, 'output' | 'vars'>;

export interface ParentResult extends Values {
  /** What did not fit, as `output` or `vars.NAME`. */
  omitted: string[];
}

/** A parent workflow cannot read the blob store, and would take a shortened value for the whole. */
export async function resultForParent({ home }: WorkerContext, values: Values): Promise<ParentResult> {
  const result: ParentResult = { output: null, vars: {}, omitted: [] };
  let room = MAX_INLINE_BYTES;
  const place = async (name: string, value: Value, keep: (whole: Value) => void): Promise<void> => {
    const whole = await ValueStore.of(home.blobs).show(value);
    const bytes = jsonBytes([name, whole]);
    if (bytes > room) return void result.omitted.push(name);
    room -= bytes;
    keep(whole);
  };
  await place('output', values.output, (whole) => (result.output = whole));
  for (const [name, value] of Object.entries(values.vars))
    await place(`vars.${name}`, value, (whole) => (result.vars[name] = whole));
  return result;
}
