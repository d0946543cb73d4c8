import { UsageError } from '../../../project/errors';
import { suggest } from '../../../project/suggestions';
import { type Closing, CLOSINGS, type Item, type PlanRecord } from '../record';

// `1-6 done, 8 ticket APP-12`: numbers, what became of them, and a note.

const RANGE = String.raw`#?\d+(?:\s*[-–]\s*#?\d+)?`;
const CLAUSE = new RegExp(String.raw`^(all\b|${RANGE}(?:[\s,]+${RANGE})*)[\s,:]*(\p{L}*)[\s:]*(.*)$`, 'isu');
const BREAK = new RegExp(
  String.raw`[,;]|(?<=\b(?:${CLOSINGS.join('|')}))\s(?=${RANGE}\s+(?:${CLOSINGS.join('|')})\b)`,
  'i',
);
const FORM = 'Write it as: 1-6 done, 8 ticket';

/** Closes all the items that the line names, or throws and closes none. */
export function closeItems(record: PlanRecord, line: string): Item[] {
  const closed: Item[] = [];
  for (const clause of clausesOf(line)) {
    const [, numbers, word, note] = CLAUSE.exec(clause) ?? [];
    if (!numbers || (!word && note)) throw new UsageError(`\`${clause}\` is not understood. ${FORM}`);
    const as = closingOf(word || 'done');
    for (const item of itemsNamed(numbers, record.items)) {
      if (item.closed)
        throw new UsageError(
          `${item.number} is closed ${closed.includes(item) ? 'twice in that line' : 'already'}`,
        );
      item.closed = { as, note: note || undefined, at: new Date().toISOString() };
      closed.push(item);
    }
  }
  if (closed.length === 0) throw new UsageError(`that names nothing that is open. ${FORM}`);
  record.closings.push(closed.map(({ number }) => number));
  return closed;
}

/** Opens again what the last line closed. */
export function reopenItems({ closings, items }: PlanRecord): Item[] {
  const numbers = closings.pop();
  if (!numbers) throw new UsageError('there is nothing to undo');
  const reopened = items.filter(({ number }) => numbers.includes(number));
  for (const item of reopened) delete item.closed;
  return reopened;
}

/** A comma ends a clause once that has its word, and a number follows. */
function clausesOf(line: string): string[] {
  const clauses: string[] = [];
  for (const part of line
    .split(BREAK)
    .map((one) => one.trim())
    .filter(Boolean)) {
    const last = clauses.at(-1);
    const isNew = last === undefined || (/\p{L}/u.test(last) && /^(#?\d|all\b)/i.test(part));
    clauses.push(isNew ? part : `${clauses.pop()}, ${part}`);
  }
  return clauses;
}

function closingOf(word: string): Closing {
  const closing = CLOSINGS.find((one) => one === word.toLowerCase());
  if (!closing) throw new UsageError(`an item cannot be closed as \`${word}\`${suggest(word, CLOSINGS)}`);
  return closing;
}

function itemsNamed(numbers: string, items: Item[]): Item[] {
  if (numbers.toLowerCase() === 'all') return items.filter(({ closed }) => !closed);
  return (numbers.match(new RegExp(RANGE, 'g')) ?? []).flatMap((range) => {
    const [first = 0, last = first] = range.match(/\d+/g)?.map(Number) ?? [];
    const missing = [first, last].find((number) => !items[number - 1]);
    if (missing !== undefined)
      throw new UsageError(`there is no item ${missing}. The plan has ${items.length}`);
    if (last < first) throw new UsageError(`${range} runs backwards`);
    // A range passes over those that are closed.
    return items.slice(first - 1, last).filter(({ closed }) => first === last || !closed);
  });
}
