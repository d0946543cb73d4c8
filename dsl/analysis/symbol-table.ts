import type { ProseKind } from '../diagnostics/problems/steps';
import type { Reporter } from '../diagnostics/reporter';
import type { ExpansionLimit } from '../expansion-limit';
import { PROGRAM_NAMES } from '../programs';
import type { Document } from '../source/document';
import type { Entry, EntryKind } from '../source/entries';
import { lineOf, type Span } from '../source/source';
import { SlipIndex } from '../spelling';
import type { Data, Field } from '../syntax/data';
import { lex } from '../syntax/lexer';
import type { Vocabulary } from '../syntax/parser';
import type { Name } from '../syntax/scanner';
import { type Text, textAsItStands } from '../syntax/text';
import type { StepToken, Token } from '../syntax/tokens';
import { keywordOf } from '../syntax/tree';
import { BUILT_IN_AGENTS } from './built-in-agents';
import type { CachingHost } from './caching-host';

export const CLEAN_TREE_GUARD = 'require-clean-working-tree';

const SHORTEST_CHECKED_NAME = 6;
const PROSE_KINDS = ['operator', 'loop', 'aggregator'] as const;
const STEP_KINDS = ['tool', 'guard'] as const;
const AT_KINDS = ['action', 'checkpoint', 'guard'] as const;

/** Every name that a flow can use. What the file itself defines wins over the library. */
export class SymbolTable implements Vocabulary {
  readonly temporaryAgents = new Map<string, Field>();
  readonly constants = new Map<string, Data>();
  private readonly actions = new Map<string, Token[]>();
  private readonly entries = new Map<string, Entry>();
  private readonly definedAt = new Map<string, Span>();
  private slips?: Record<'step' | 'at', SlipIndex<string>>;

  constructor(
    document: Document,
    private readonly stepKeywords: string[],
    private readonly host: CachingHost,
    private readonly reporter: Reporter,
    private readonly expansion: ExpansionLimit,
  ) {
    for (const declaration of document.declarations) {
      if (declaration.kind === 'constant')
        this.define('$', declaration.name, this.constants, declaration.value);
      if (declaration.kind === 'action')
        this.define('action ', declaration.name, this.actions, declaration.tokens);
      if (declaration.kind !== 'agents') continue;
      for (const agent of declaration.agents) this.define('$', agent.name, this.temporaryAgents, agent);
    }
    for (const entry of document.entries) {
      const name = { text: entry.name, span: entry.span };
      if (this.claim(`${entry.kind} `, name)) this.entries.set(`${entry.kind} ${entry.name}`, entry);
    }
  }

  entry(kind: EntryKind, name: string): Entry | undefined {
    const key = `${kind} ${name.replace(/^@/, '')}`;
    return this.entries.get(key) ?? this.host.library.get(key);
  }

  /** The text of the first of these keys that the entry has. */
  required(entry: Entry, ...keys: [string, ...string[]]): Text {
    const text = keys.map((key) => optionalText(entry, key)).find(Boolean);
    if (!text)
      this.reporter.report(entry.span, 'missing-key', { kind: entry.kind, name: entry.name, key: keys[0] });
    return text ?? { span: entry.span, pieces: [] };
  }

  countUse({ fields }: Entry, use: Span): void {
    this.expansion.count(use, {
      characters: [...fields.values()].reduce((sum, { start, end }) => sum + end - start, 0),
    });
  }

  isDefined(name: string): boolean {
    if (name.startsWith('@')) return AT_KINDS.some((kind) => this.entry(kind, name));
    const isTool = this.entry('tool', name.replace(/^tool:/i, '')) !== undefined;
    return (
      isTool || !!this.entry('guard', name) || this.host.agentFiles.has(name) || this.host.endpoints.has(name)
    );
  }

  isBuiltInStep(token: StepToken): boolean {
    return this.stepKeywords.includes(keywordOf(token));
  }

  action(name: string): Token[] | undefined {
    const known = this.actions.get(name.slice(1));
    const entry = known ? undefined : this.entry('action', name);
    if (!entry) return known;
    const { span, pieces } = this.required(entry, 'workflow');
    const { tokens = [], declarations = [] } = pieces.length > 0 ? lex(span, this.reporter) : {};
    for (const { span } of declarations) this.reporter.report(span, 'definition-in-action');
    if (pieces.length > 0 && tokens.length === 0) this.reporter.report(span, 'no-steps');
    this.actions.set(entry.name, tokens);
    return tokens;
  }

  proseKind(name: string): ProseKind | undefined {
    return PROSE_KINDS.find((kind) => this.entry(kind, name));
  }

  /** The known name that this one is a slip of. */
  meantBy(name: string): string | undefined {
    this.slips ??= this.indexNames();
    return this.slips[name.startsWith('@') ? 'at' : 'step'].find(bare(name));
  }

  /** The flow's own, then the library's. */
  everyEntry(): Entry[] {
    return [...this.entries.values(), ...this.host.library.values()];
  }

  /** Every name that is known to make a step. */
  stepNames(): string[] {
    const entries = this.everyEntry();
    const named = (kinds: readonly EntryKind[]): string[] =>
      entries.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);
    return [
      ...[...this.temporaryAgents.keys()].map((name) => `$${name}`),
      ...[...this.actions.keys(), ...named(AT_KINDS)].map((name) => `@${name}`),
      ...this.host.agentFiles.keys(),
      ...this.host.endpoints,
      ...named(STEP_KINDS),
      ...Object.keys(BUILT_IN_AGENTS),
      ...PROGRAM_NAMES,
      ...this.stepKeywords,
      CLEAN_TREE_GUARD,
    ];
  }

  private indexNames(): Record<'step' | 'at', SlipIndex<string>> {
    const slips = {
      step: new SlipIndex<string>(SHORTEST_CHECKED_NAME),
      at: new SlipIndex<string>(SHORTEST_CHECKED_NAME),
    };
    for (const name of this.stepNames()) slips[name.startsWith('@') ? 'at' : 'step'].add(bare(name), name);
    return slips;
  }

  private define<T>(namespace: string, name: Name, table: Map<string, T>, value: T): void {
    if (this.claim(namespace, name)) table.set(name.text, value);
  }

  private claim(namespace: string, { text, span }: Name): boolean {
    const earlier = this.definedAt.get(namespace + text);
    if (earlier) this.reporter.report(span, 'defined-twice', { name: text, line: lineOf(earlier) });
    else this.definedAt.set(namespace + text, span);
    return !earlier;
  }
}

export function optionalText({ fields }: Entry, key: string): Text | undefined {
  const span = fields.get(key);
  return span && span.end > span.start ? textAsItStands(span) : undefined;
}

function bare(name: string): string {
  return name.replace(/^[$@]/, '').toLowerCase();
}
