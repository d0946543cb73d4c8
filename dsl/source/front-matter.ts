import { isMap, isNode, isScalar, type YAMLMap } from 'yaml';
import { Reporter } from '../diagnostics/reporter';
import { parseDollars } from '../dollars';
import type { Param } from '../plan';
import { type Layout, readLayout } from './layout';
import { readParams, scalarText } from './params';
import { linesOf, Source, type Span, textOf, trimmed } from './source';
import { readYaml } from './yaml';

export interface FrontMatter {
  name?: string;
  description?: string;
  model?: string;
  budgetUsd?: number;
  params: Param[];
}

interface Keys {
  map: YAMLMap;
  values: Record<string, unknown>;
  lineOf: (node: unknown) => Span;
}

export function readFrontMatter(layout: Layout, reporter: Reporter): FrontMatter {
  const keys = readKeys(layout, reporter);
  if (!keys) return { params: [] };

  const refuse = (node: unknown, key: string, expected: string): void =>
    reporter.report(keys.lineOf(node), 'bad-front-matter', { key, expected });

  const read = <T>(key: string, expected: string, convert: (text: string) => T): T | undefined => {
    const node = keys.map.get(key, true);
    if (!node || node.value === null || node.value === '') return undefined;
    const value = isScalar(node) ? convert(scalarText(node).trim()) : undefined;
    if (value === undefined) refuse(node, key, expected);
    return value;
  };

  // In a flow test, `params` gives values.
  const isTest = layout.flow.source.file.endsWith('.flow.test');
  return {
    name: read('name', 'a name, such as `release`', String) || undefined,
    description: read('description', 'text, in quotes if it starts with a bracket', String),
    model: read('model', 'the name of a model, such as `sonnet`', String),
    budgetUsd: read('budget', 'an amount of dollars, such as `5`', parseDollars),
    params: [
      ...readParams(keys.map.get('params', true), isTest ? 'default' : 'description', refuse),
      ...readParams(keys.map.get('parameters', true), 'default', refuse),
    ],
  };
}

/** Every key but `workflow`. Empty when there is no front matter, or none that `compile` accepts. */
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
      const { workflow, ...values } = document.toJS() as Record<string, unknown>;
      return { map, values, lineOf: (node) => spanAt((isNode(node) && node.range?.[0]) || 0) };
    } else if (map) reporter.report(opening, 'front-matter-is-no-map');
  } catch (error) {
    // Too many parts, endless nesting, or aliases that are unknown or that multiply.
    if (!(error instanceof RangeError || error instanceof ReferenceError)) throw error;
    reporter.report(opening, 'bad-yaml', { reason: error.message });
  }
  return undefined;
}

function withoutFlowText(frontMatter: Span, flow: Span): string {
  if (flow.start > frontMatter.end) return textOf(frontMatter);
  const newlines = textOf(flow).replace(/[^\n]+/g, '');
  return textOf({ ...frontMatter, end: flow.start }) + newlines + textOf({ ...frontMatter, start: flow.end });
}
