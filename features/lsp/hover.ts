import type { Agent, Param } from '../../dsl';
import type { OptionHelp } from '../../dsl/analysis/context';
import { lineOf, type Span, textOf } from '../../dsl/source/source';
import { PURPOSES } from '../../project/agents/list';
import type { Inspection } from './inspection';
import { definitionsOf, mentionAt } from './names';
import type { Mention } from './names/mention';
import { showShape } from './names/variables';
import { headOf, holds, optionsWritten, startOf } from './syntax';

const MOST_LINES = 12;
const MOST_CHARACTERS = 1000;
const MOST_DEFINITIONS = 3;

const ORIGINS: Record<Agent['origin'], string> = {
  'built-in': 'A built-in agent',
  program: 'An agent program',
  endpoint: 'A registered endpoint',
  file: 'An agent file',
  temporary: 'An agent that this flow defines',
  role: 'A role for `general-purpose`, since nothing defines it',
};

/** Markdown. Whatever comes from a file stays text in it. */
export function hoverAt(inspection: Inspection, offset: number): { span: Span; text: string } | undefined {
  const mention = mentionAt(inspection, offset);
  if (mention)
    return { span: mention.span, text: describe(mention, inspection).filter(Boolean).join('\n\n') };
  const { record } = inspection;
  for (const [item, options] of record?.options ?? []) {
    if (!record || !inspection.owns(startOf(item))) continue;
    const name = optionsWritten(item, record.flow).find(({ name }) => name && holds(name.span, offset))?.name;
    const option = Object.entries(options).find(([key]) => key.toLowerCase() === name?.text.toLowerCase());
    if (name && option) return { span: name.span, text: describeOption(option) };
    const head = headOf(item)?.segments[0].span ?? keywordOf(startOf(item));
    if (!holds(head, offset)) continue;
    const list = Object.entries(options).map((one) => `- ${describeOption(one)}`);
    return {
      span: head,
      text: `${code(textOf(head))} takes ${list.length > 0 ? `these options:\n\n${list.join('\n')}` : 'no options.'}`,
    };
  }
  return undefined;
}

function describe(mention: Mention, inspection: Inspection): (string | undefined)[] {
  const { named } = mention;
  const definitions = definitionsOf(mention, inspection).filter(({ span }) => span.end > 0);
  const excerpts = definitions
    .slice(0, MOST_DEFINITIONS)
    .map((definition) => excerptOf(definition, inspection));
  switch (named.kind) {
    case 'variable': {
      const shape = named.shape();
      return [`The variable ${code(shape ? `${named.name}: ${showShape(shape)}` : named.name)}`, ...excerpts];
    }
    case 'param':
      return named.flow.params
        .filter(({ name }) => name === named.name)
        .map((param) => `The parameter ${describeParam(param)}`);
    case 'flow':
      return [
        `The flow ${code(named.flow?.file ?? named.name)}`,
        named.flow?.params.map((param) => `- ${describeParam(param)}`).join('\n'),
      ];
    case 'agent':
      return named.agent
        ? [
            ...describeAgent(named.agent, named.description),
            ...(named.agent.origin === 'temporary' ? excerpts : []),
          ]
        : excerpts;
    default:
      return excerpts;
  }
}

function describeAgent(
  { name, origin, base, readOnly, model, tools }: Agent,
  description?: string,
): (string | undefined)[] {
  const facts = [
    readOnly && 'It cannot change files.',
    model && `Model: ${code(model)}.`,
    tools && `Tools: ${code(tools.join(', '))}.`,
  ];
  return [
    `${ORIGINS[origin]}: ${code(name)}`,
    origin === 'built-in' ? `${PURPOSES[base]}.` : description && plain(description),
    facts.filter(Boolean).join(' '),
  ];
}

function describeParam({ name, description, default: fallback, secret }: Param): string {
  const value =
    fallback === undefined ? 'required' : secret ? 'it has a default' : `default: ${code(fallback)}`;
  return `${code(name)} (${secret ? 'secret, ' : ''}${value})${description ? `: ${plain(description)}` : ''}`;
}

/** The compiler marks code with backticks. */
function describeOption([name, { expected }]: [string, OptionHelp]): string {
  const parts = expected.split('`').map((part, index) => (index % 2 === 1 ? code(part) : plain(part)));
  return `${code(name)}: ${parts.join('')}`;
}

/** The declaration, entry or line that defines a name. */
function excerptOf({ span, path }: Mention, { records, tested, path: here }: Inspection): string {
  const { source, start } = span;
  const { flow } =
    [...records, ...tested.records].find(({ flow }) => flow.document.source === source) ?? records[0] ?? {};
  const isAround = (one: { span: Span }): boolean => one.span.source === source && holds(one.span, start);
  const entry = flow?.symbols.everyEntry().find(isAround);
  const whole = flow?.document.declarations.find(isAround)?.span ?? span;
  const end = Math.max(whole.end, ...[...(entry?.fields.values() ?? [])].map((field) => field.end));
  const text = source.text
    .slice(source.text.lastIndexOf('\n', whole.start - 1) + 1, source.endOfLine(end))
    .trim();
  const shown = text.slice(0, MOST_CHARACTERS).split('\n').slice(0, MOST_LINES).join('\n').toWellFormed();
  const fence = fenceFor(shown, 3);
  const place = path === here ? `Line ${lineOf(span)}` : code(`${source.file}:${lineOf(span)}`);
  return `${place}:\n${fence}tenuto\n${shown}${shown.length < text.length ? '…' : ''}\n${fence}`;
}

function keywordOf(span: Span): Span {
  return { ...span, end: span.start + textOf(span).search(/[\s(]|$/) };
}

function code(text: string): string {
  const line = text.slice(0, MOST_CHARACTERS).replace(/\s+/g, ' ') || '""';
  return line.includes('`') ? `${fenceFor(line, 1)} ${line} ${fenceFor(line, 1)}` : `\`${line}\``;
}

function fenceFor(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}

function plain(text: string): string {
  return text
    .slice(0, MOST_CHARACTERS)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>#!&|~]/g, '\\$&');
}
