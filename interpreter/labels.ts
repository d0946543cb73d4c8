import type { Step, Value } from '../dsl/compiled-flow';
import { showDetail, showReference } from '../dsl/show';
import { cut } from '../protocol/text';
import { hideCredentials } from '../protocol/token-forms';
import type { Frame } from './frame';
import { isLarge, previewed } from './large-values';
import { isObject, parseJson } from './values';

// What people are shown of items and steps. It is kept for every step of a run, so it is short. Nothing here may
// wait or have an effect, since that would change what a stored history replays to.

const NAME_CHARS = 60;
const TEXT_CHARS = 120;
/** The first of these that tells a list's objects apart names them. */
const NAMING_FIELDS = ['name', 'title', 'id', 'file', 'path', 'url', 'key'];

// eslint-disable-next-line no-control-regex -- it finds colour codes
const COLOR = /\x1b\[[\d;]*m/g;
const UNPRINTABLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** A name for each item of a list. No two are the same. */
export function itemNames(values: Value[], frame: Frame): string[] {
  const items = values.map((value) =>
    typeof value === 'string' && value.startsWith('{') ? (parseJson(value) ?? value) : value,
  );
  const field = NAMING_FIELDS.find((name) => {
    const parts = items.map((item) => (isObject(item) ? item[name] : undefined));
    return parts.every((part) => part || part === 0) && new Set(parts).size === parts.length;
  });
  const taken = new Set<string>();
  return items.map((item, index) => {
    const name = shortened(lineOf(field && isObject(item) ? (item[field] ?? '') : item, frame)) || '(empty)';
    let unique = name;
    while (taken.has(unique)) unique += ` #${index + 1}`;
    taken.add(unique);
    return unique;
  });
}

/** The start of a step's prompt or command, with values in place of its variables. Absent if it uses none. */
export function stepText(step: Step, frame: Frame): string | undefined {
  let hasValues = false;
  const text = showDetail(step, (reference) => {
    const value = frame.scope.peek(reference);
    if (value === undefined) return showReference(reference);
    hasValues = true;
    return shortened(lineOf(value, frame));
  });
  return hasValues ? cut(text.replace(/\s+/g, ' ').trim(), TEXT_CHARS) : undefined;
}

/** Secrets are hidden before anything is cut, or half of one could be left. */
function lineOf(value: Value, { effects }: Frame): string {
  if (Array.isArray(value) && isLarge(value)) return `a list of ${value.length}`;
  const whole = previewed(value);
  return hideCredentials(inWords(effects.hidingSecrets?.(whole) ?? whole).replace(COLOR, ''))
    .replace(/\s+/g, ' ')
    .trim()
    .replace(UNPRINTABLE, '\ufffd');
}

function inWords(value: Value): string {
  const part = (one: Value): string => (typeof one === 'string' ? one : JSON.stringify(one));
  if (Array.isArray(value)) return value.map(part).join(', ');
  if (!isObject(value)) return part(value);
  return Object.entries(value)
    .map(([name, one]) => `${name}: ${part(one)}`)
    .join(', ');
}

/** A sentence is known by its first words, and a path or an address by both its ends. */
function shortened(line: string): string {
  if (line.length <= NAME_CHARS) return line;
  const space = line.lastIndexOf(' ', NAME_CHARS - 1);
  if (space > NAME_CHARS / 2) return `${line.slice(0, space)}…`;
  return cut(line, NAME_CHARS / 3) + line.slice((-2 * NAME_CHARS) / 3).replace(/^[\udc00-\udfff]/, '');
}
