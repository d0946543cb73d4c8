import type { Comparison, Value } from '../dsl/compiled-flow';
import { asData, asText, describe, isObject, ValueError } from './values';

const SEALED = '<<sealed:';
export const IS_SEALED = /^<<sealed:[\w.-]+>>$/;

const COMPARISONS: Record<Comparison, (left: Value, right: Value) => boolean> = {
  '==': equals,
  '!=': (left, right) => !equals(left, right),
  '<': (left, right) => asNumber(left) < asNumber(right),
  '<=': (left, right) => asNumber(left) <= asNumber(right),
  '>': (left, right) => asNumber(left) > asNumber(right),
  '>=': (left, right) => asNumber(left) >= asNumber(right),
  contains: (whole, part) =>
    Array.isArray(whole) ? whole.some((item) => equals(item, part)) : asText(whole).includes(asText(part)),
};

export function compare(left: Value, operator: Comparison, right: Value): boolean {
  // In a longer text that is only searched, a secret is just some other word.
  const hidden = [operator === 'contains' && !IS_SEALED.test(asText(left)) ? '' : left, right];
  if (hidden.some((value) => asText(value).includes(SEALED))) {
    throw new ValueError('a secret is sealed, and cannot be compared. Compare it in a `Bash` step');
  }
  return COMPARISONS[operator](left, right);
}

/** Two texts compare as text, so version "1.10" is not "1.1". Beside data, a text is read as data. */
function equals(left: Value, right: Value): boolean {
  if (typeof left === 'string' && typeof right === 'string') return left.trim() === right.trim();
  return sameData(asData(left), asData(right));
}

function sameData(left: Value | undefined, right: Value | undefined): boolean {
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => sameData(item, right[index]));
  }
  if (isObject(left) && isObject(right)) {
    return Object.keys({ ...left, ...right }).every((field) => sameData(left[field], right[field]));
  }
  return left === right;
}

function asNumber(value: Value): number {
  if (typeof value === 'number') return value;
  if (typeof value === 'string' && value.trim() !== '' && Number.isFinite(Number(value)))
    return Number(value);
  throw new ValueError(`${describe(value)} is not a number`);
}
