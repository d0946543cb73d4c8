import type { Value } from '../dsl/compiled-flow';
import { mapStrings } from '../protocol/text';
import type { Effects } from './effects';
import { Halt } from './halt';
import { binaryNote, hasToken, isLarge, replaceTokens, standsForData, tokensIn } from './large-values';
import { failed } from './outcome';
import { performRead, type ReadName, type ReadRequest, type READS } from './reads';
import { ValueError } from './values';

export const NOT_TEXT =
  'it would use the output of a command, which is not UTF-8 text. Have that command write to a file, and pass on the path';

/** The interpreter's way to values, small or large. It throws a `ValueError` if one cannot be used. */
export class Reader {
  /** So that a thousand uses of a value store it once. */
  private readonly stored = new Map<Value, Promise<Value>>();

  constructor(private readonly effects: Pick<Effects, 'read'>) {}

  /** The parts of a list or an object may still be tokens. */
  async read<Name extends ReadName>(
    name: Name,
    ...args: Parameters<(typeof READS)[Name]>
  ): Promise<ReturnType<(typeof READS)[Name]>> {
    const given: Value[] = args;
    const isHidden = (arg: Value): boolean =>
      (typeof arg === 'string' || name === 'compare') && hasToken(arg);
    const request = { name, args: given };
    const value = given.some(isHidden)
      ? await this.ask({ name, args: await Promise.all(given.map((arg) => this.small(arg))) })
      : valueIn(performRead(request));
    return value as ReturnType<(typeof READS)[Name]>;
  }

  /** A value as a step is given it: itself, or a token if it has grown large, as a long list of results does. */
  async small<T extends Value>(value: T): Promise<T | string> {
    if (!isLarge(value)) return mapStrings(value, unlessBinary);
    const storing = this.stored.get(value) ?? this.ask({ name: 'whole', args: [value] });
    this.stored.set(value, storing);
    return (await storing) as T | string;
  }

  /** For a person, who is told of output that is not text. */
  shown(text: string): Promise<string> {
    return this.small(replaceTokens(text, binaryNote));
  }

  private async ask(request: ReadRequest): Promise<Value> {
    return valueIn(await this.effects.read(request));
  }
}

/** The items of a list, in which a list stands for what is in it. */
export async function flattened(list: Value, reader: Reader): Promise<Value[]> {
  const items = [list].flat().map(async (item) => (standsForData(item) ? reader.read('asData', item) : item));
  return (await Promise.all(items)).flat();
}

function valueIn(result: ReturnType<typeof performRead>): Value {
  if ('value' in result) return result.value;
  throw result.fatal ? new Halt(failed('a large value', result.error), true) : new ValueError(result.error);
}

function unlessBinary(text: string): string {
  if (tokensIn(text).some(({ kind }) => kind === 'binary')) throw new ValueError(NOT_TEXT);
  return text;
}
