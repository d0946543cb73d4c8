import { textOf } from '../source/source';
import type { Data, Option } from '../syntax/data';
import type { OptionHelp } from './context';
import type { Site } from './templates';

/** Turns what was written into an option's value. */
export interface Reader<T> extends OptionHelp {
  /** Gives nothing for a value of the wrong form, and `REPORTED` if it has said what is wrong itself. */
  read: (data: Data, site: Site, name: string) => T | typeof REPORTED | undefined;
}

export const REPORTED = Symbol('reported');

type Readers = Record<string, Reader<unknown>>;
export type Values<R extends Readers> = { [Name in keyof R]?: R[Name] extends Reader<infer T> ? T : never };

export interface WrittenOptions {
  /** The step or block, as messages name it. */
  owner: string;
  options: Option[] | undefined;
}

/** Reads options by a table. A first value with no name is for the option `unnamed`. */
export function readOptions<R extends Readers>(
  { owner, options = [] }: WrittenOptions,
  site: Site,
  readers: R,
  unnamed?: keyof R & string,
): Values<R> {
  const { reporter, observer } = site.flow;
  observer?.options(site.flow, site.item, readers);
  const values: Record<string, unknown> = {};
  for (const { name, value } of options) {
    const key =
      name?.text.toLowerCase() ?? (unnamed && !Object.hasOwn(values, unnamed) ? unnamed : undefined);
    const reader = key !== undefined && Object.hasOwn(readers, key) ? readers[key] : undefined;
    const span = name?.span ?? value.span;
    if (key === undefined) reporter.report(span, 'unnamed-option', { step: owner });
    else if (!reader)
      reporter.report(span, 'unknown-option', { name: key, step: owner, known: Object.keys(readers) });
    else if (Object.hasOwn(values, key)) reporter.report(span, 'repeated-option', { name: key });
    else values[key] = readValue(value, site, key, reader);
  }
  return values as Values<R>;
}

export function readValue<T>(
  data: Data,
  site: Site,
  name: string,
  { read, expected }: Reader<T>,
): T | undefined {
  const value = read(data, site, name);
  if (value === undefined)
    site.flow.reporter.report(data.span, 'bad-option', { name, value: textOf(data.span), expected });
  return value === REPORTED ? undefined : value;
}
