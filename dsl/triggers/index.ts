import type { FlowContext } from '../analysis/context';
import { readOptions, type Values } from '../analysis/options';
import { duration, fixed } from '../analysis/readers';
import type { Option } from '../syntax/data';
import { github } from './github';
import type { TriggerSite } from './site';
import type { EventFilter, Trigger } from './trigger';

const USUAL_CONCURRENCY = 3;
const USUAL_SETTLE_MS = 2000;
const MOST_CONCURRENCY = 100;

const concurrency = fixed(`a whole number from 1 to ${MOST_CONCURRENCY}`, (text) =>
  /^[1-9]\d*$/.test(text) && Number(text) <= MOST_CONCURRENCY ? Number(text) : undefined,
);

const pattern = fixed('a pattern for files inside the project, such as "inbox/*.md"', (text) => {
  const path = text.trim().replace(/^(\.\/)+/, '');
  return path === '' || /^[/~!]|\/$|(^|[/{,])\.\.($|[/},])/.test(path) ? undefined : path;
});

/** What git refuses in the name of a branch. */
const NO_BRANCH = /^$|^[-/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock($|\/)|[/.]$/u;

const branch = fixed('the name of one branch, such as "main" or "origin/main"', (text) =>
  NO_BRANCH.test(text.trim()) ? undefined : text.trim(),
);

const SOURCES = {
  file(site) {
    const { file, settle = USUAL_SETTLE_MS } = site.read({ file: pattern, settle: duration });
    return file === undefined ? undefined : { source: 'file', pattern: file, settleMs: settle };
  },
  push(site) {
    const { push } = site.read({ push: branch });
    return push === undefined ? undefined : { source: 'push', branch: push };
  },
  webhook(site) {
    site.read({});
    return { source: 'webhook' };
  },
  github,
} satisfies Record<EventFilter['source'], (site: TriggerSite) => EventFilter | undefined>;

const SOURCE_HELP = Object.fromEntries(
  Object.keys(SOURCES).map((name) => [name, { expected: 'a source of events', isFlag: name === 'webhook' }]),
);

export function triggerOf(flow: FlowContext): Trigger | undefined {
  const { reporter, document } = flow;
  const [first, ...others] = document.declarations.filter((declaration) => declaration.kind === 'trigger');
  if (!first) return undefined;
  for (const { span } of first.isFirst ? others : [first, ...others]) reporter.report(span, 'late-trigger');
  const { span, row, indent } = first;
  if (document.declarations.some(({ kind }) => kind === 'schedule'))
    reporter.report(span, 'trigger-and-schedule');
  const [source, ...more] = first.options.flatMap((option) => sourceNamedBy(option) ?? []);
  const site = { flow, item: { kind: 'broken', span, row, indent } } as const;
  if (!source) flow.observer?.options(flow, site.item, SOURCE_HELP);
  if (!source || more.length > 0) {
    reporter.report(span, 'trigger-source');
    return undefined;
  }

  const options = first.options.filter((option) => sourceNamedBy(option) !== 'webhook');
  let limit: number | undefined;
  const on = SOURCES[source]({
    read(readers) {
      const values = readOptions({ owner: '@on', options }, site, { ...readers, concurrency });
      limit = (values as Values<{ concurrency: typeof concurrency }>).concurrency;
      return values;
    },
    refuse: (reason, help) => reporter.report(span, 'bad-trigger', { reason, help }),
  });
  // The runs for a branch's moves must not overtake each other.
  return on && { on, concurrency: limit ?? (source === 'push' ? 1 : USUAL_CONCURRENCY) };
}

/** `webhook` stands alone, and the others take a value. */
function sourceNamedBy({ name, value }: Option): EventFilter['source'] | undefined {
  if (!name) return value.kind === 'word' && value.word.toLowerCase() === 'webhook' ? 'webhook' : undefined;
  return (['file', 'push', 'github'] as const).find((source) => source === name.text.toLowerCase());
}
