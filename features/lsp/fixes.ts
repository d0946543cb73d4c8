import { nearest } from '../../dsl';
import type { Finding } from '../../dsl/diagnostics/reporter';
import { code } from '../../dsl/diagnostics/wording';
import { type Span, textOf } from '../../dsl/source/source';
import { modelMeantBy } from '../../project/model-names';
import { flowsFor } from './completion/vocabulary';
import { keysUnder } from './completion/front-matter';
import { valueOf, type Word } from './front-matter';
import type { Inspection } from './inspection';
import { flowNameIn } from './names/in-flow';
import { headOf, holds, narrow, optionsWritten, startOf } from './syntax';

/** One edit in the file that has the problem. */
export interface Fix {
  title: string;
  span: Span;
  text: string;
}

const QUOTED = /^(?:[“”„‟«»]([^“”«»"]*)[“”«»"]|[‘’‚]([^‘’\n]*)[‘’]|'([^'\n]*)')/;
const LONGEST_QUOTED = 10_000;

/** The edits that do what a problem's hint says, where it leaves no doubt about what to write. */
export function fixesFor({ span, problem }: Finding, inspection: Inspection): Fix[] {
  const [kind, data] = problem;
  switch (kind) {
    case 'name-slip':
    case 'continues-nothing':
    case 'left-to-model':
    case 'unknown-runner':
    case 'unknown-block':
      return change(narrow(span, data.name), data.meant);
    case 'unknown-operation':
      return change(narrow(span, data.name, 'last'), data.meant);
    case 'variable-slip':
      return change(narrow(span, data.name), data.meant.name);
    case 'unknown-operator':
      return change(span, data.meant);
    case 'unknown-kind':
      return change({ ...span, end: span.start + data.kind.length }, data.meant);
    case 'key-slip':
      return change(keyOnLine(span, data.name), data.meant);
    case 'unknown-option':
    case 'unknown-argument':
      return change(span, nearest(data.name, data.known));
    case 'bad-option':
      return change(span, nearest(data.value, wordsFor(data.name, span, inspection)));
    case 'cannot-call': {
      const name = flowNameIn({ ...span, start: span.end - data.name.length });
      return change(name, nearest(textOf(name), flowsFor(inspection).keys()));
    }
    case 'missing-arguments':
      return addArguments(span, data.names, inspection);
    case 'missing-operator': {
      const end = inspection.document?.tokens.findLast((token) => token.span.end <= span.start)?.span.end;
      const isAfterStep = end !== undefined && /^(\s|#.*)*$/.test(span.source.text.slice(end, span.start));
      return ['->', '||'].map((operator) =>
        isAfterStep ? insert(span, end, ` ${operator}`) : insert(span, span.start, `${operator} `),
      );
    }
    case 'arrow-without-condition':
      return [...change(span, '->'), insert(span, span.start, '(if passed)')];
    case 'spare-operator':
    case 'stray-closer':
      return [{ title: `Remove ${code(textOf(span))}`, span, text: '' }];
    case 'takes-no-prompt':
      return [
        {
          title: 'Remove the prompt',
          span: { ...span, start: span.source.text.lastIndexOf(':', span.start) },
          text: '',
        },
      ];
    case 'typographic-quote':
    case 'single-quoted-prompt':
      return straightenQuotes(span);
    case 'stays-as-typed':
      return data.isParam ? change(span, `{{${data.name}}}`) : escapeBrace(span, inspection);
    default:
      return [];
  }
}

export function fixesForKey({ path, text, span }: Word, test: Inspection): Fix[] {
  const known = keysUnder(path, test);
  const meant = known.includes(text) ? undefined : nearest(text, known);
  const needsQuotes = meant?.startsWith('@') && !/["']/.test(span.source.text.charAt(span.start - 1));
  return change(span, needsQuotes ? JSON.stringify(meant) : meant);
}

/** The model may be named by the step that starts here, or by the front matter. */
export function fixesForModel(start: number, { record, words }: Inspection): Fix[] {
  const step = [...(record?.nodes.keys() ?? [])].find(
    (item) => headOf(item) && startOf(item).start === start,
  );
  const option =
    step && headOf(step)?.options?.list.find(({ name }) => (name?.text.toLowerCase() ?? 'model') === 'model');
  const span = option?.value.span ?? valueOf(words, 'model')?.span;
  const name = span && textOf(span).replaceAll('"', '');
  return span && name ? change(narrow(span, name), modelMeantBy(name)) : [];
}

function change(span: Span | undefined, text: string | undefined): Fix[] {
  return !span || text === undefined || text === textOf(span)
    ? []
    : [{ title: `Change to ${code(text)}`, span, text }];
}

function insert({ source }: Span, offset: number, text: string): Fix {
  return { title: `Add ${code(text.trim())}`, span: source.span(offset, offset), text };
}

/** The problem's span may be the key, its whole line or its value. */
function keyOnLine({ source, start, end }: Span, name: string): Span | undefined {
  if (source.text.slice(start, end) === name) return source.span(start, end);
  const lineStart = source.text.lastIndexOf('\n', start - 1) + 1;
  const line = source.text.slice(lineStart, source.endOfLine(start));
  const key = [...line.matchAll(/[^\s"'{,:]+(?=["']?\s*:)/g)].find(
    ([word]) => word.toLowerCase() === name.toLowerCase(),
  );
  return key && source.span(lineStart + key.index, lineStart + key.index + name.length);
}

function wordsFor(option: string, value: Span, { record }: Inspection): readonly string[] {
  for (const [item, options] of record?.options ?? []) {
    if (record && optionsWritten(item, record.flow).some((one) => one.value.span === value))
      return options[option]?.words ?? [];
  }
  return [];
}

function addArguments(step: Span, names: string[], { record }: Inspection): Fix[] {
  const item = [...(record?.nodes.keys() ?? [])].find((one) => one.kind === 'step' && one.span === step);
  const options = item && headOf(item)?.options;
  const text = names.map((name) => `${name}=""`).join(', ');
  if (!options) return [insert(step, step.end, `(${text})`)];
  return [insert(step, options.span.start + 1, options.list.length > 0 ? `${text}, ` : text)];
}

function straightenQuotes({ source, start }: Span): Fix[] {
  const [whole, ...insides] = QUOTED.exec(source.text.slice(start, start + LONGEST_QUOTED)) ?? [];
  if (whole === undefined) return [];
  // Single quotes have no escapes.
  const inside = insides.join('').replace(whole.startsWith("'") ? /"|\\(?=["\\{]|$)/g : /(?<!\\)"/g, '\\$&');
  return [
    {
      title: 'Use straight double quotes',
      span: source.span(start, start + whole.length),
      text: `"${inside}"`,
    },
  ];
}

/** Only a prompt in `"…"` has escapes. */
function escapeBrace(brace: Span, { document }: Inspection): Fix[] {
  const token = document?.tokens.find(({ span }) => holds(span, brace.start));
  const prompt = token?.kind === 'step' ? token.prompt?.span : undefined;
  const hasEscapes = prompt && holds(prompt, brace.start) && /^"(?!"")/.test(textOf(prompt));
  return hasEscapes ? [{ ...insert(brace, brace.start, '\\'), title: 'Keep the braces as plain text' }] : [];
}
