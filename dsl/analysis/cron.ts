import { code } from '../diagnostics/wording';

interface CronField {
  name: string;
  least: number;
  most: number;
  /** The names of its values, from `least` on. */
  words?: string[];
}

const MONTHS = 'january february march april may june july august september october november december';
const DAYS = 'sunday monday tuesday wednesday thursday friday saturday';
const DAYS_IN_MONTH = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const SHORTHAND = /^@(hourly|daily|midnight|weekly|monthly|yearly|annually)$/;

const FIELDS: CronField[] = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: MONTHS.split(' ') },
  { name: 'day of the week', least: 0, most: 7, words: DAYS.split(' ') },
];

/** What is wrong with a cron line, in Temporal's dialect. Cron libraries accept more, such as `L` and `#`. */
export function cronProblem(line: string): string | undefined {
  if (SHORTHAND.test(line)) return undefined;
  const values = line.split(/\s+/);
  if (values.length !== FIELDS.length) return `${code(line)} does not have five fields`;
  const problems = FIELDS.flatMap((field, index) =>
    (values[index] ?? '').split(',').map((part) => partProblem(part, field)),
  );
  const [day, month] = values.slice(2).map(Number);
  const isNoDate = day !== undefined && day > (DAYS_IN_MONTH[(month ?? NaN) - 1] ?? Infinity);
  return problems.find(Boolean) ?? (isNoDate ? `month ${month} has no day ${day}` : undefined);
}

function partProblem(part: string, field: CronField): string | undefined {
  const [, range, step] = /^([^/]*)(?:\/(.*))?$/s.exec(part) ?? [];
  if (step !== undefined && !/^[1-9]\d{0,3}$/.test(step))
    return `the step in ${code(part)} is not a number above 0`;
  if (range === '*') return undefined;
  const ends = (range ?? '').split('-');
  const wrong = ends.length > 2 ? part : ends.find((end) => valueOf(end, field) === undefined);
  if (wrong !== undefined)
    return `the ${field.name} ${code(wrong || part)} is not from ${field.least} to ${field.most}`;
  const [from = 0, to = Infinity] = ends.map((end) => valueOf(end, field));
  return from > to ? `the range ${code(part)} runs backwards` : undefined;
}

function valueOf(text: string, { least, most, words = [] }: CronField): number | undefined {
  const index = text.length < 3 ? -1 : words.findIndex((word) => word.startsWith(text.toLowerCase()));
  const value = /^\d+$/.test(text) ? Number(text) : index < 0 ? NaN : least + index;
  return value >= least && value <= most ? value : undefined;
}
