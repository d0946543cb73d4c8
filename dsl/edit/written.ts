import type { Node } from '../compiled-flow';
import { textOf } from '../source/source';
import { asTyped, type Text } from '../syntax/text';
import type { StepToken } from '../syntax/tokens';
import type { TestItem } from '../syntax/tree';
import type { Site } from './sites';
import type { Range } from './splices';

/** What a form can change about a node. It has only those that apply to it, and an empty one is not written. */
export interface Fields {
  name?: string;
  model?: string;
  /** As they stand between the parentheses, without the model. */
  options?: string;
  prompt?: string;
  capture?: string;
  conditions?: string[];
}

/** A node as it is written. The offsets are in the text with LF and no BOM. */
export interface Written extends Range {
  fields: Fields;
  /** Each has its colon or parentheses, and is empty where the field would go. */
  places: { name?: Range; options?: Range; prompt?: Range; capture?: Range; conditions?: Range[] };
}

/** A `sequence` that has a name is an action. */
const TAKES_NO_PROMPT = new Set<Node['kind']>(['wait', 'wait-for', 'stop', 'jump', 'sequence']);

const range = (start: number, end: number): Range => ({ start, end });

export function writtenOf({ item, start, end }: Site, node: Node): Written {
  if (!('kind' in item) || item.kind === 'parallel' || item.kind === 'broken')
    return { start, end, fields: {}, places: {} };
  const capture = item.capture?.text ?? '';
  if (item.kind !== 'choice' && item.kind !== 'group') {
    const { name, token, span } = item;
    const optionsEnd = token.options?.span.end ?? span.end;
    const promptEnd = token.prompt?.span.end ?? optionsEnd;
    const options = node.kind === 'agent' ? modelAndOptionsOf(token) : { options: optionsOf(token) };
    const blank = TAKES_NO_PROMPT.has(node.kind) ? undefined : '';
    const fields = { name, ...options, prompt: token.prompt ? unquoted(token.prompt) : blank, capture };
    const places = {
      name: range(start, span.end),
      options: range(span.end, optionsEnd),
      prompt: range(optionsEnd, promptEnd),
      capture: range(promptEnd, end),
    };
    return { start, end, fields, places };
  }

  const tests = testsOf(item).map(({ token }) => token.inside);
  const fields: Fields = { conditions: tests.map(textOf) };
  const places: Written['places'] = { conditions: tests.map((test) => range(test.start, test.end)) };
  if (item.kind === 'group' && item.close) {
    fields.capture = capture;
    places.capture = range(item.close.span.start + 1, end);
  }
  if (item.kind === 'group' && item.header) {
    fields.options = optionsOf(item.header);
    places.options = range(item.header.segments[0].span.end, item.header.span.end);
  }
  return { start, end, fields, places };
}

/** Those of a choice, or of a `route`. */
function testsOf(item: Site['item']): TestItem[] {
  if (!('kind' in item)) return item.tests;
  if (item.kind === 'choice') return item.arms.flatMap(testsOf);
  const [only] = item.kind === 'group' && item.header && item.items.length === 1 ? item.items : [];
  return only?.kind === 'choice' ? testsOf(only) : [];
}

function optionsOf({ options }: StepToken): string {
  return options ? textOf(options.span).slice(1, -1) : '';
}

function modelAndOptionsOf(token: StepToken): Pick<Fields, 'model' | 'options'> {
  const list = token.options?.list ?? [];
  const model = list.find(({ name }) => !name || name.text.toLowerCase() === 'model');
  if (!model || !token.options) return { model: '', options: optionsOf(token) };
  const { source, start, end } = token.options.span;
  const { value } = model;
  const before = source.text.slice(start + 1, (model.name ?? value).span.start);
  const after = source.text.slice(value.span.end, end - 1).replace(/^\s*,?\s*/, '');
  return {
    model: value.kind === 'text' ? asTyped(value.text) : textOf(value.span),
    options: after ? before + after : before.replace(/,?[ \t]*$/, ''),
  };
}

/** Backslashes before a brace stay as they are, because they decide whether it starts a placeholder. */
function unquoted({ span }: Text): string {
  const typed = textOf(span);
  const text = typed.startsWith('"""')
    ? typed.slice(3, -3)
    : typed.slice(1, -1).replace(/(?<!\\)(\\+\{)|\\(["\\])/g, '$1$2');
  const margins = [...text.matchAll(/\n([ \t]*)(?=\S)/g)].map(([, margin = '']) => margin.length);
  const margin = margins.reduce((least, width) => Math.min(least, width), margins[0] ?? 0);
  return text.replace(/\n[ \t]*/g, (lead) => `\n${lead.slice(1 + margin)}`);
}
