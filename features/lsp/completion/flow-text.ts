import { CompletionItemKind } from 'vscode-languageserver';
import { AGENT_SETTINGS } from '../../../dsl/analysis/agents';
import { STATUS_FIELDS } from '../../../dsl/analysis/conditions';
import type { FlowContext } from '../../../dsl/analysis/context';
import { SIMPLE_TYPES } from '../../../dsl/analysis/shapes';
import { NAME, PATH } from '../../../dsl/syntax/names';
import type { Inspection, Surroundings } from '../inspection';
import { type Opening, ownerOf } from './nesting';
import { type Cursor, PROBE, probe, type Probed } from './probe';
import { fields, params, variables } from './values';
import {
  type Completion,
  flowsFor,
  lastingAgents,
  models,
  steps,
  type Suggestion,
  words,
} from './vocabulary';

const atEnd = (pattern: string): RegExp => new RegExp(`${pattern}$`, 'iu');
const WORD = atEnd(`(?:${NAME})?`);
const STEP = atEnd(
  String.raw`(?<![^\s[>|=])(?:(?<prefix>@call|tenuto|tool):(?<rest>[^\s("]*)|[$@]?(?:(?!-)${NAME}(?::(?:${NAME})?)?)?)`,
);
const PARAM = atEnd(String.raw`(?<!\\)\{\{(?:${NAME})?`);
const VARIABLE = atEnd(String.raw`(?<![\\$])\{(?:(?<owner>${NAME}${PATH})\.)?(?:${NAME})?`);
const CONSTANT = atEnd(String.raw`\$(?:${NAME})?`);
const FIELD = atEnd(String.raw`(?<![\p{L}\p{N}_.-])(?<owner>${NAME}${PATH})\.(?:${NAME})?`);
const ASSIGNED = new RegExp(String.raw`^\s*(${NAME})\s*[=:]`, 'u');
const TAKES_SHAPE = ['output', 'fields'];
const CONDITION_WORDS = [...STATUS_FIELDS, 'all', 'any', 'and', 'or', 'not', 'contains', 'available'];
const LOOK_BACK = 200;

/** Completes one place in flow text. */
export class FlowCompleter {
  /** The end of the text before the cursor. */
  private readonly before: string;
  private readonly wordStart: number;

  constructor(
    private readonly cursor: Cursor,
    private readonly surroundings: Surroundings,
    /** The flow as it is typed. */
    private readonly inspect: () => Inspection,
  ) {
    const { source, offset, from } = cursor;
    this.before = source.text.slice(Math.max(from, offset - LOOK_BACK), offset);
    this.wordStart = offset - (WORD.exec(this.before)?.[0].length ?? 0);
  }

  complete(): Completion | undefined {
    const { open } = this.cursor;
    const [outer, inner] = [open[0], open.at(-1)];
    if (!outer || !inner) return this.step();
    if (inner.kind === 'comment') return undefined;
    const isShape =
      outer.kind === 'options' &&
      inner.kind !== 'string' &&
      TAKES_SHAPE.includes(this.assignedIn(outer) ?? '');
    if (isShape)
      return inner.kind === 'record' && !this.assignedIn(inner) ? undefined : this.word(words(SIMPLE_TYPES));
    const mayBeValue = inner.kind === 'string' || outer.kind !== 'record';
    return (mayBeValue ? this.placeholder() : undefined) ?? this.within(outer, inner);
  }

  placeholder(): Completion | undefined {
    if (PARAM.test(this.before)) return this.word(params(this.mended()));
    if (CONSTANT.test(this.before))
      return this.word(words(this.mended()?.symbols.constants.keys() ?? [], CompletionItemKind.Constant));
    const found = VARIABLE.exec(this.before);
    if (!found) return undefined;
    const probed = this.probeValue(this.cursor.offset - found[0].length);
    return this.word(found.groups?.owner ? fields(found.groups.owner, probed) : variables(probed));
  }

  private within(outer: Opening, inner: Opening): Completion | undefined {
    if (inner.kind === 'condition') return this.condition();
    if (outer.kind === 'record') return this.agentField();
    const isQuotedValue =
      inner.kind === 'string' && this.cursor.open.length === 2 && inner.start === this.wordStart;
    return outer.kind === 'options' && (inner === outer || isQuotedValue) ? this.option(outer) : undefined;
  }

  private step(): Completion | undefined {
    const found = STEP.exec(this.before);
    const inspection = found && this.inspect();
    const record = inspection?.record;
    if (!found || !record) return undefined;
    const { prefix, rest = found[0] } = found.groups ?? {};
    const start = this.cursor.offset - rest.length;
    const { host, symbols } = record.flow;
    switch (prefix?.toLowerCase()) {
      case '@call':
        return {
          start,
          suggestions: [...flowsFor(inspection)].map(([label, detail]) => ({
            label,
            detail,
            kind: CompletionItemKind.File,
          })),
        };
      case 'tenuto':
        return { start, suggestions: words(host.operations.keys(), CompletionItemKind.Function) };
      case 'tool':
        return {
          start,
          suggestions: words(symbols.everyEntry().flatMap(({ kind, name }) => (kind === 'tool' ? name : []))),
        };
      default:
        // After a colon there is a prompt or a capture, unless a name such as `npm:test` goes on.
        return {
          start,
          suggestions: steps(record).filter(({ label }) => !rest.includes(':') || label.startsWith(rest)),
        };
    }
  }

  private option(options: Opening): Completion | undefined {
    const { text } = this.cursor.source;
    const owner = ownerOf(text, options);
    const isFirst = options.itemStart === options.start;
    const starters = isFirst ? words(['if', 'else'], CompletionItemKind.Keyword) : [];
    if (!owner) return this.word(starters);
    const probed = probe(this.cursor, options.itemStart, '', this.surroundings);
    const name = this.assignedIn(options);
    if (name !== undefined) return this.word(this.valuesOf(name, probed));
    if (text.slice(options.itemStart, this.wordStart).trim() !== '') return undefined;

    const written = text.slice(options.start, options.itemStart);
    const left = Object.entries(probed.options).filter(([label]) => !written.includes(`${label}=`));
    const hasEquals = new RegExp(String.raw`^(?:${NAME})?\s*=`, 'u').test(
      text.slice(this.cursor.offset, this.cursor.offset + LOOK_BACK),
    );
    const names = left.map(([label, { expected, isFlag }]) => ({
      label,
      detail: expected,
      text: isFlag || hasEquals ? label : `${label}=`,
      kind: CompletionItemKind.Property,
    }));
    // `step (` may also start a condition.
    return this.word(/\s/.test(text.charAt(options.start - 2)) ? [...starters, ...names] : names);
  }

  private valuesOf(option: string, probed: Probed): Suggestion[] {
    if (!Object.hasOwn(probed.options, option)) return [];
    if (option === 'model') return models();
    return option === 'continue' ? variables(probed) : words(probed.options[option]?.words ?? []);
  }

  private condition(): Completion {
    const probed = this.probeValue(this.wordStart);
    const flow = probed.inspection.record?.flow;
    const owner = FIELD.exec(this.before)?.groups?.owner;
    if (owner)
      return this.word([
        ...fields(owner, probed),
        ...words(/[.[]/.test(owner) ? [] : STATUS_FIELDS, CompletionItemKind.Keyword),
      ]);
    if (/\bavailable\s+\S*$/i.test(this.before)) return this.word(flow ? lastingAgents(flow) : []);
    const defined = flow?.symbols
      .everyEntry()
      .flatMap(({ kind, name }) => (kind === 'condition' ? name : []));
    return this.word([
      ...words(CONDITION_WORDS, CompletionItemKind.Keyword),
      ...variables(probed),
      ...params(flow),
      ...words(defined ?? [], CompletionItemKind.Function),
    ]);
  }

  /** In `$name := { … }`, or one level down in `@define-agents { … }`. */
  private agentField(): Completion | undefined {
    const { open, source, from } = this.cursor;
    const depth = source.text.slice(from, open[0]?.start).includes(':=') ? 0 : 1;
    const record = open[depth];
    if (record?.kind !== 'record') return undefined;
    const field = this.assignedIn(record);
    if (field === 'model') return this.word(models());
    const flow = field === 'base' ? this.inspect().record?.flow : undefined;
    if (flow) return this.word(lastingAgents(flow));
    if (field !== undefined || record !== open.at(-1)) return undefined;
    return this.word(
      ['prompt', ...AGENT_SETTINGS].map((label) => ({
        label,
        text: `${label}: `,
        kind: CompletionItemKind.Property,
      })),
    );
  }

  /** The flow with the step at the cursor closed, so that it hides nothing after it. */
  private mended(): FlowContext | undefined {
    const typed = /(?:\{\{|\$)[^{$]*$/.exec(this.before)?.[0] ?? '';
    return this.probeValue(this.cursor.offset - typed.length).inspection.record?.flow;
  }

  /** In a condition, which is read only if it is whole, the probe takes the place of all of it. */
  private probeValue(start: number): Probed {
    const [outer] = this.cursor.open;
    return outer?.kind === 'condition'
      ? probe(this.cursor, outer.start, `if "${PROBE}"`, this.surroundings)
      : probe(this.cursor, start, PROBE, this.surroundings);
  }

  private assignedIn({ itemStart }: Opening): string | undefined {
    return ASSIGNED.exec(this.cursor.source.text.slice(itemStart, this.cursor.offset))?.[1]?.toLowerCase();
  }

  private word(suggestions: Suggestion[]): Completion {
    return { start: this.wordStart, suggestions };
  }
}
