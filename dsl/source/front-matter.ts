import { isMap, isNode, isScalar, isSeq, type YAMLMap } from 'yaml';
import type { Param } from '../compiled-flow';
import { Reporter } from '../diagnostics/reporter';
import { parseDollars } from '../dollars';
import { ALL_VARIABLES, isEnvName } from '../env-names';
import { knownValues, type Report } from './keys';
import { type Layout, readLayout } from './layout';
import { readParams, scalarText } from './params';
import { linesOf, Source, type Span, textOf, trimmed } from './source';
import { readYaml } from './yaml';

export interface FrontMatter {
  name?: string;
  description?: string;
  model?: string;
  budgetUsd?: number;
  /** The variables of `.env` that every command is given, or `ALL_VARIABLES`. */
  env?: string[];
  params: Param[];
}

export const FRONT_MATTER_KEYS = [
  'name',
  'description',
  'weight',
  'params',
  'parameters',
  'budget',
  'model',
  'env',
  'workflow',
];

const TEST_KEYS = ['flow', 'event', 'mocks', 'conditions', 'available', 'unattended', 'fallback', 'expect'];

interface Keys {
  map: YAMLMap;
  values: Record<string, unknown>;
  lineOf: (node: unknown) => Span;
}

export function readFrontMatter(layout: Layout, reporter: Reporter): FrontMatter {
  const keys = readKeys(layout, reporter);
  if (!keys) return { params: [] };

  const report: Report = (node, ...problem) => reporter.report(keys.lineOf(node), ...problem);
  // In a flow test, `params` gives values.
  const isTest = layout.flow.source.file.endsWith('.flow.test');
  const nodes = knownValues(keys.map, [...FRONT_MATTER_KEYS, ...(isTest ? TEST_KEYS : [])], report);

  const read = <T>(key: string, expected: string, convert: (text: string) => T): T | undefined => {
    const node = nodes.get(key);
    if (isEmpty(node)) return undefined;
    const value = isScalar(node) ? convert(scalarText(node).trim()) : undefined;
    if (value === undefined) report(node, 'bad-front-matter', { key, expected });
    return value;
  };

  return {
    name: read('name', 'a name, such as `release`', String) || undefined,
    description: read('description', 'text, in quotes if it starts with a bracket', String),
    model: read('model', 'the name of a model, such as `sonnet`', String),
    budgetUsd: read('budget', 'an amount of dollars, such as `5`', parseDollars),
    env: readEnv(nodes.get('env'), report),
    params: [
      ...readParams(nodes.get('params'), isTest ? 'default' : 'description', report),
      ...readParams(nodes.get('parameters'), 'default', report),
    ],
  };
}

function isEmpty(node: unknown): boolean {
  return !node || (isScalar(node) && (node.value === null || node.value === ''));
}

/** A list of names, or one text with commas. */
function readEnv(node: unknown, report: Report): string[] | undefined {
  if (isEmpty(node)) return undefined;
  const names = (isSeq(node) ? node.items : [node]).flatMap((item) =>
    isScalar(item) && typeof item.value === 'string' ? item.value.trim().split(/[\s,]+/) : '',
  );
  if (names.every(isEnvName)) return names;
  const expected = `\`${ALL_VARIABLES}\`, or names from \`.env\` with no values, such as \`[DATABASE_URL]\``;
  return void report(node, 'bad-front-matter', { key: 'env', expected });
}

/** Every key but `workflow`, in lower case. Empty when there is no front matter, or none that `compile` accepts. */
export function frontMatterOf(text: string): Record<string, unknown> {
  const reporter = new Reporter();
  const source = new Source({ file: '', text });
  return reporter.attempt(() => readKeys(readLayout(source, reporter), reporter))?.values ?? {};
}

function readKeys(layout: Layout, reporter: Reporter): Keys | undefined {
  if (!layout.frontMatter) return undefined;
  const lines = [...linesOf(layout.frontMatter)];
  const opening = trimmed(lines[0] ?? layout.frontMatter);
  try {
    const { document, lineAt } = readYaml(withoutFlowText(layout.frontMatter, layout.flow));
    const spanAt = (offset: number): Span => trimmed(lines[lineAt(offset) - 1] ?? lines.at(-1) ?? opening);
    const [error] = document.errors;
    const map = document.contents;
    if (error) reporter.report(spanAt(error.pos[0]), 'bad-yaml', { reason: error.message });
    else if (isMap(map)) {
      const written = Object.entries(document.toJS() as Record<string, unknown>);
      const { workflow, ...values } = Object.fromEntries(
        written.map(([key, value]) => [key.toLowerCase(), value]),
      );
      return { map, values, lineOf: (node) => spanAt((isNode(node) && node.range?.[0]) || 0) };
    } else if (map) reporter.report(opening, 'front-matter-is-no-map');
  } catch (error) {
    // Too many parts, endless nesting, or aliases that are unknown or that multiply.
    if (!(error instanceof RangeError || error instanceof ReferenceError)) throw error;
    reporter.report(opening, 'bad-yaml', { reason: error.message });
  }
  return undefined;
}

export function withoutFlowText(frontMatter: Span, flow: Span): string {
  if (flow.start > frontMatter.end) return textOf(frontMatter);
  const newlines = textOf(flow).replace(/[^\n]+/g, '');
  return textOf({ ...frontMatter, end: flow.start }) + newlines + textOf({ ...frontMatter, start: flow.end });
}
