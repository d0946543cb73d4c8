import type { CompiledFlow } from '../../../dsl';
import { NAME } from '../../../dsl/syntax/names';

/** Where two compiled flows first differ. */
export interface Difference {
  file: string;
  line: number;
  /** The field of the compiled flow. */
  field: string;
}

/** The fields that only name something, or show a name to people. What a model or a shell reads is not among them. */
const NAMING = new Set([
  'capture',
  'variable',
  'continues',
  'as',
  'carry',
  'name',
  'agent',
  'agents',
  'file',
  'labels',
  'key',
  'tests.text',
]);
const AROUND_NAMES = new RegExp(`(${NAME})`, 'u');

/** Absent if the flows are the same, but for positions and for `to` in some of the places that had `from`. */
export function differenceOf(
  before: CompiledFlow,
  after: CompiledFlow,
  from: string,
  to: string,
): Difference | undefined {
  function isRenamed(old: string, now: string): boolean {
    const [was, is] = [old.split(AROUND_NAMES), now.split(AROUND_NAMES)];
    const byWords =
      was.length === is.length &&
      was.every((word, at) => word === is[at] || (word === from && is[at] === to));
    // A file's name may be several words.
    return byWords || (!AROUND_NAMES.exec(from)?.includes(from) && old.replaceAll(from, () => to) === now);
  }

  function compare(
    old: unknown,
    now: unknown,
    file: string,
    line: number,
    parent: string,
    field: string,
  ): Difference | undefined {
    if (old === now) return undefined;
    if (
      typeof old === 'string' &&
      typeof now === 'string' &&
      (NAMING.has(field) || NAMING.has(`${parent}.${field}`)) &&
      isRenamed(old, now)
    )
      return undefined;
    if (!isObject(old) || !isObject(now)) return { file, line, field };
    const [keys, newKeys] = [Object.keys(old), Object.keys(now)];
    if (keys.length !== newKeys.length) return { file, line, field };
    // What users name, such as the fields of a value, must not pass for a field of the compiled flow.
    const isTable = Array.isArray(old) || ['fields', 'arguments', 'agents'].includes(field);
    if (!isTable && isObject(old.at) && typeof old.at.line === 'number') line = old.at.line;
    if (!isTable && 'body' in old && typeof old.file === 'string') file = old.file;
    for (const [index, key] of keys.entries()) {
      if (key === 'at' && !isTable) continue;
      const newKey = field === 'agents' && !(key in now) ? newKeys.find((one) => isRenamed(key, one)) : key;
      const inner: [string, string] = Array.isArray(old) ? [parent, field] : [field, isTable ? '' : key];
      const difference = compare(old[key], now[newKey ?? newKeys[index] ?? key], file, line, ...inner);
      if (difference) return difference;
    }
    return undefined;
  }

  return compare(before, after, before.file, 1, '', '');
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
