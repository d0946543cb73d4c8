import { isCollection, isMap, isScalar, isSeq, type Scalar, type YAMLMap } from 'yaml';
import type { Param } from '../compiled-flow';
import { keyMeantBy } from '../spelling';
import { isName } from '../syntax/names';
import { keyOf, knownValues, type Report } from './keys';

/** What a plain value after a parameter's name is. */
type PlainValueRole = 'default' | 'description';

export const LONG_FORM = ['default', 'description', 'secret'];
const DEFAULT_MARK = '(default:';

/** As written, so that `1.10` and `007` keep their digits. */
export function scalarText(scalar: Scalar): string {
  return scalar.source ?? String(scalar.value);
}

export function readParams(node: unknown, meaning: PlainValueRole, report: Report): Param[] {
  const names = new Set<string>();
  return entriesOf(node, report).flatMap(([key, value]) => {
    const name = valueText(key) ?? '';
    if (!isName(name)) {
      report(key, 'bad-front-matter', {
        key: name,
        expected: 'a parameter name of letters, digits, `_` and `-`',
      });
      return [];
    }
    if (name === 'secret' && names.size > 0 && isScalar(value) && value.value === true)
      report(key, 'stray-secret');
    else if (names.has(name)) report(key, 'repeated-option', { name });
    names.add(name);
    return { name, ...(isMap(value) ? longForm(value, report) : shortForm(value, meaning)) };
  });
}

function entriesOf(node: unknown, report: Report): [name: unknown, value: unknown][] {
  if (isMap(node)) return node.items.map(({ key, value }) => [key, value]);
  if (!isSeq(node)) return valueText(node) === undefined ? [] : [[node, undefined]];
  return node.items.flatMap((item) => {
    if (!isMap(item) || !namesItself(item)) return entriesOf(item, report);
    const name = knownValues(item, ['name'], report).get('name');
    return name === undefined ? [] : [[name, item]];
  });
}

/** `- name: A` with more keys. `NAME` in capitals is a parameter, unless a key of the long form stands beside it. */
function namesItself({ items }: YAMLMap): boolean {
  const written = items.map(({ key }) => valueText(key) ?? '');
  const isLongForm = written.some(
    (key) => key !== key.toUpperCase() && LONG_FORM.includes(key.toLowerCase()),
  );
  const hasName = items.map(keyOf).some((key) => key === 'name' || keyMeantBy(key, ['name']));
  return items.length > 1 && (written.includes('name') || (isLongForm && hasName));
}

function longForm(map: YAMLMap, report: Report): Omit<Param, 'name'> {
  const values = knownValues(map, LONG_FORM, report);
  const [fallback, description, secret] = LONG_FORM.map((key) => values.get(key));
  const isSecret = isScalar(secret) ? secret.value : secret;
  if (secret && typeof isSecret !== 'boolean')
    report(secret, 'bad-front-matter', { key: 'secret', expected: '`true` or `false`' });
  return {
    default: valueText(fallback),
    description: valueText(description),
    secret: isSecret === true || undefined,
  };
}

function shortForm(node: unknown, meaning: PlainValueRole): Omit<Param, 'name'> {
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
