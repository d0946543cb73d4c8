import { isCollection, isMap, isScalar, isSeq, type Scalar, type YAMLMap } from 'yaml';
import type { Param } from '../plan';
import { isName } from '../syntax/names';

/** What a plain value after a parameter's name is. */
type Meaning = 'default' | 'description';
type Refuse = (node: unknown, key: string, expected: string) => void;

const LONG_FORM = ['default', 'description', 'secret'];
const DEFAULT_MARK = '(default:';

/** As written, so that `1.10` and `007` keep their digits. */
export function scalarText(scalar: Scalar): string {
  return scalar.source ?? String(scalar.value);
}

export function readParams(node: unknown, meaning: Meaning, refuse: Refuse): Param[] {
  return entriesOf(node).flatMap(([key, value]) => {
    const name = valueText(key) ?? '';
    if (!isName(name)) {
      refuse(key, name, 'a parameter name of letters, digits, `_` and `-`');
      return [];
    }
    return { name, ...(isMap(value) ? longForm(value, refuse) : shortForm(value, meaning)) };
  });
}

function entriesOf(node: unknown): [name: unknown, value: unknown][] {
  if (isMap(node)) return node.items.map(({ key, value }) => [key, value]);
  if (!isSeq(node)) return valueText(node) === undefined ? [] : [[node, undefined]];
  return node.items.flatMap((item) => {
    const namesItself = isMap(item) && item.has('name') && item.items.length > 1;
    return namesItself ? [[item.get('name', true), item]] : entriesOf(item);
  });
}

function longForm(map: YAMLMap, refuse: Refuse): Omit<Param, 'name'> {
  const [fallback, description, secret] = LONG_FORM.map((key) => map.get(key, true));
  if (secret && typeof secret.value !== 'boolean') refuse(secret, 'secret', '`true` or `false`');
  return {
    default: valueText(fallback),
    description: valueText(description),
    secret: secret?.value === true || undefined,
  };
}

function shortForm(node: unknown, meaning: Meaning): Omit<Param, 'name'> {
  const text = valueText(node);
  const isSentence = isScalar(node) && typeof node.value === 'string';
  if (text === undefined || meaning === 'default' || !isSentence) return { default: text };
  const description = text.trim();
  const mark = description.toLowerCase().lastIndexOf(DEFAULT_MARK);
  if (mark < 0 || !description.endsWith(')')) return { description };
  const fallback = description.slice(mark + DEFAULT_MARK.length, -1).trim();
  return {
    description: description.slice(0, mark).trim() || undefined,
    default: fallback.replace(/^(["'])(.*)\1$/s, '$2'),
  };
}

function valueText(node: unknown): string | undefined {
  if (isCollection(node)) return JSON.stringify(node);
  return isScalar(node) && node.value !== null ? scalarText(node) : undefined;
}
