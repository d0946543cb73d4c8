import type { Reporter } from '../diagnostics/reporter';
import { indentOf, type Span } from '../source/source';
import { CONDITION_START, readCondition } from './condition';
import { readData, readFields, readOptions } from './data';
import { NAME, sticky } from './names';
import { skipBroken } from './recovery';
import { Malformed, type Name, Scanner } from './scanner';
import { readCapture, readStep, STEP_START } from './step';
import { ANY_QUOTE, readString } from './strings';
import type { Comment, Declaration, Lexed, MarkToken, Token, Unplaced } from './tokens';

const SPACE = /\s*/y;
const COMMENT = /#[^\n]*/y;
const MARK = /->|\|\||~>|=>|\[/y;
const DEFINES = /\s*:=\s*/y;
const END_OF_FLOW = /(?<=^|\n)(?:---|definitions:)[ \t]*(?:\n|$)/iy;
const OTHER_NOTATION = sticky(String.raw`workflow\s*(?:"[^"\n]*"\s*|${NAME}\s*)?\{`);
const STRAY = /[^\s\w"#$@()[\]]{1,100}|[^]/uy;

/** What says when a flow starts. */
const HEADINGS = new Map<string, { kind: 'schedule' | 'trigger'; form: string }>([
  ['@schedule', { kind: 'schedule', form: '@schedule("0 8 * * *")' }],
  ['@on', { kind: 'trigger', form: '@on(file="inbox/*.md")' }],
]);

const DEFINE_AGENTS = '@define-agents';

export const DECLARATION_KEYWORDS = [...HEADINGS.keys(), DEFINE_AGENTS];

/** A token is a whole step, condition, operator or bracket, because the rules inside each of them differ. */
export function lex(part: Span, reporter: Reporter): Lexed {
  return new Lexer(part, reporter).lex();
}

class Lexer {
  private readonly scanner: Scanner;
  private readonly tokens: Token[] = [];
  private readonly declarations: Declaration[] = [];
  private readonly comments: Comment[] = [];
  private row = 0;
  private indent = 0;
  private inAction = false;

  constructor(
    private readonly part: Span,
    reporter: Reporter,
  ) {
    this.scanner = new Scanner(part, reporter);
  }

  lex(): Lexed {
    const { scanner, tokens, declarations, comments } = this;
    let afterDeclaration = false;
    for (let next = this.next(); next; next = this.next()) {
      if (isDeclaration(next)) declarations.push(next);
      // A declaration is no step, so an arrow on each side of it is one arrow.
      else if (!(afterDeclaration && next.kind === '->' && awaitsStep(tokens.at(-1)))) tokens.push(next);
      afterDeclaration = isDeclaration(next);
    }
    return { span: scanner.spanFrom(this.part.start), tokens, declarations, comments };
  }

  private next(): Token | Declaration | undefined {
    const { scanner } = this;
    for (this.skipSpace(); !scanner.atEnd && !scanner.sees(END_OF_FLOW); this.skipSpace()) {
      const { row, indent } = this;
      const start = scanner.offset;
      const token = scanner.take(COMMENT) ? undefined : this.readOrRecover();
      const span = scanner.spanFrom(start);
      if (token) return Object.assign(token, { span, row, indent });
      if (!this.inAction) this.comments.push({ kind: 'comment', span, row, indent });
    }
    return undefined;
  }

  private skipSpace(): void {
    const space = this.scanner.take(SPACE) ?? '';
    const newline = space.lastIndexOf('\n');
    if (newline < 0 && this.row > 0) return;
    const { source, offset, text } = this.scanner;
    this.row++;
    this.indent = indentOf(
      newline < 0 ? text.slice(offset - source.positionOf(offset).column + 1) : space.slice(newline + 1),
    );
  }

  private readOrRecover(): Unplaced<Token | Declaration> {
    const start = this.scanner.offset;
    try {
      return this.read();
    } catch (error) {
      if (error instanceof Malformed) return skipBroken(this.scanner, start);
      throw error;
    }
  }

  private read(): Unplaced<Token | Declaration> {
    const { scanner } = this;
    const mark = scanner.take(MARK);
    if (mark) return { kind: mark as MarkToken['kind'] };
    if (scanner.take(']')) return { kind: ']', capture: readCapture(scanner) };
    if (scanner.sees(CONDITION_START)) return { ...readCondition(scanner), capture: readCapture(scanner) };
    if (this.tokens.length === 0 && scanner.sees(OTHER_NOTATION)) {
      scanner.reporter.giveUp(scanner.spanAhead('workflow'.length), 'other-notation');
    }
    const head = scanner.takeName(STEP_START);
    if (head) return (this.inAction ? undefined : this.readDeclaration(head)) ?? readStep(scanner, head);
    if (scanner.sees(ANY_QUOTE)) scanner.fail(readString(scanner).span, 'prompt-without-step');
    if (scanner.sees('(')) scanner.expected('`(if …)` or `(else)`; steps are grouped with `[ … ]`');
    if (scanner.sees('{')) scanner.expected('a step; steps are grouped with `[ … ]`');
    scanner.take(STRAY);
    return { kind: 'stray' };
  }

  private readDeclaration(head: Name): Unplaced<Declaration> | undefined {
    const { scanner } = this;
    if (scanner.take(DEFINES)) {
      const name = { ...head, text: head.text.replace(/^[$@]/, '') };
      if (head.text.startsWith('@')) return { kind: 'action', name, tokens: this.readAction(head) };
      const value = readData(scanner);
      return value.kind === 'record'
        ? { kind: 'agents', agents: [{ name, value }] }
        : { kind: 'constant', name, value };
    }
    const keyword = head.text.toLowerCase();
    if (keyword === DEFINE_AGENTS) {
      scanner.skipTrivia();
      if (!scanner.sees('{')) scanner.expected('`{ name: {…}, … }`');
      return { kind: 'agents', agents: readFields(scanner) };
    }
    const heading = HEADINGS.get(keyword);
    if (!heading) return undefined;
    scanner.take(/[ \t]*/y);
    if (!scanner.sees('(')) scanner.fail(head.span, 'wrong-form', { name: head.text, form: heading.form });
    return { kind: heading.kind, options: readOptions(scanner), isFirst: this.tokens.length === 0 };
  }

  /** The body of `@name := …` is one step, bracket or block. */
  private readAction(head: Name): Token[] {
    const tokens: Token[] = [];
    let depth = 0;
    this.inAction = true;
    for (let token = this.next(); token && !isDeclaration(token); token = this.next()) {
      tokens.push(token);
      if (token.kind === '[') depth++;
      if (token.kind === ']') depth--;
      if (depth <= 0 && token.kind !== '=>' && !this.scanner.sees(/\s*=>/y)) break;
    }
    this.inAction = false;
    if (tokens.length === 0) this.scanner.fail(head.span, 'missing-body', { head: `${head.text} :=` });
    const opener = depth > 0 && tokens.find((token) => token.kind === '[');
    if (opener) this.scanner.fail(opener.span, 'unclosed', { opener: '[', closer: ']' });
    return tokens;
  }
}

function isDeclaration(token: Token | Declaration): token is Declaration {
  return (
    token.kind === 'agents' ||
    token.kind === 'constant' ||
    token.kind === 'action' ||
    token.kind === 'schedule' ||
    token.kind === 'trigger'
  );
}

function awaitsStep(last: Token | undefined): boolean {
  return !last || last.kind === '->' || last.kind === '||' || last.kind === '~>' || last.kind === '[';
}
