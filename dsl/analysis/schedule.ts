import type { Schedule } from '../compiled-flow';
import { code } from '../diagnostics/wording';
import { parseDuration } from '../duration';
import type { FlowContext } from './context';
import { parseCron } from './cron';
import { type Reader, readOptions, readValue, REPORTED } from './options';
import { duration, fixed, oneOf } from './readers';

const EVERY = /^@?every\s+/i;
const SHORTEST_INTERVAL_MS = 1000;

const timeZone = fixed('a time zone such as "Europe/Warsaw"', (name) => {
  try {
    new Intl.DateTimeFormat('en', { timeZone: name });
    return name;
  } catch {
    return undefined;
  }
});

const scheduleText = fixed('a schedule in quotes, such as "0 8 * * *"', (text) => text.trim());

const when: Reader<Schedule['when']> = {
  expected: scheduleText.expected,
  read(data, site, name) {
    const text = readValue(data, site, name, scheduleText);
    const parsed = text === undefined ? REPORTED : parseWhen(text);
    if (typeof parsed !== 'string') return parsed;
    site.flow.reporter.report(data.span, 'bad-schedule', { reason: parsed });
    return REPORTED;
  },
};

const OPTIONS = {
  when,
  tz: timeZone,
  overlap: oneOf('skip', 'buffer', 'cancel', 'allow'),
  catchup: duration,
  jitter: duration,
};

export function scheduleOf(flow: FlowContext): Schedule | undefined {
  const [first, ...others] = flow.document.declarations.filter(
    (declaration) => declaration.kind === 'schedule',
  );
  if (!first) return undefined;
  for (const { span } of first.isFirst ? others : [first, ...others])
    flow.reporter.report(span, 'late-schedule');
  const { span, row, indent, options } = first;
  if (options.every(({ name }) => name && name.text !== 'when')) {
    flow.reporter.report(span, 'wrong-form', { name: '@schedule', form: '@schedule("0 8 * * *")' });
  }
  const site = { flow, item: { kind: 'broken', span, row, indent } } as const;
  const {
    when,
    tz,
    overlap = 'skip',
    catchup,
    jitter,
  } = readOptions({ owner: '@schedule', options }, site, OPTIONS, 'when');
  return when && { when, timeZone: tz, overlap, catchupMs: catchup, jitterMs: jitter };
}

/** Gives the reason, as text, when it is no schedule. */
function parseWhen(text: string): Schedule['when'] | string {
  if (!EVERY.test(text)) {
    const cron = parseCron(text);
    return typeof cron === 'string' ? cron : { cron: text.replace(/\s+/g, ' ') };
  }
  const interval = text.replace(EVERY, '');
  const everyMs = parseDuration(interval) ?? parseDuration(`1 ${interval}`);
  if (everyMs === undefined) return `${code(interval)} is not a length of time`;
  return everyMs < SHORTEST_INTERVAL_MS ? `${code(interval)} is less than a second` : { everyMs };
}
