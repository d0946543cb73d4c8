import type { ProseKind } from '../diagnostics/problems/steps';
import type { Reporter } from '../diagnostics/reporter';
import type { ExpansionLimit } from '../expansion-limit';
import { MAX_DEPTH } from '../limits';
import { type Span, textOf } from '../source/source';
import { Bracket, isIndentedUnder } from './bracket';
import { namesOf } from './condition';
import { deeper, sizeOf } from './size';
import { splitName } from './step-name';
import type { CloseToken, ConditionToken, MarkToken, StepToken, Token } from './tokens';
import type { ArmItem, Depth, GroupItem, Item, StepItem, TestItem } from './tree';

/** What the parser must know about names, because the shape of a flow depends on it. */
export interface Vocabulary {
  isDefined(name: string): boolean;
  isBuiltInStep(token: StepToken): boolean;
  action(name: string): Token[] | undefined;
  proseKind(name: string): ProseKind | undefined;
}

export interface ParserContext {
  reporter: Reporter;
  expansion: ExpansionLimit;
  vocabulary: Vocabulary;
}

/** Shared by the parser of a flow and the parsers of the actions in it. */
interface Parsing extends ParserContext {
  /** For each variable, the number of captures that came before its latest. */
  captures: Map<string, number>;
  captureCount: number;
  openActions: string[];
}

const MEANT_OPERATORS = new Map([
  ...['→', '-->', '>', '>>', '–>', '—>', '-', '&&', ';'].map((typed) => [typed, '->'] as const),
  ...['|', '&', ','].map((typed) => [typed, '||'] as const),
]);

export function parse(tokens: Token[], needs: ParserContext, depth: Depth): Item[] {
  return new Parser(tokens, { ...needs, captures: new Map(), captureCount: 0, openActions: [] }).parse(depth);
}

class Parser {
  private index = 0;
  private readonly firstLabels = new Map<string, StepItem>();
  private readonly reporter: Reporter;

  constructor(
    private readonly tokens: Token[],
    private readonly shared: Parsing,
  ) {
    this.reporter = shared.reporter;
  }

  parse(depth: Depth): Item[] {
    const bracket = new Bracket(this.reporter);
    for (let close = this.fill(bracket, depth); close; close = this.fill(bracket, depth)) {
      this.reporter.report(close.span, 'stray-closer');
    }
    return bracket.close();
  }

  /** Reads up to a closing bracket, and returns it. */
  private fill(bracket: Bracket, outside: Depth): CloseToken | undefined {
    let operator: MarkToken | undefined;
    for (let token = this.next(); token; token = this.next()) {
      if (token.kind === ']') return token;
      bracket.reach(token);
      const before = this.tokens[this.index - 2];
      if (token.kind === 'stray' || token.kind === '=>') {
        this.refuseOperator(token.span);
      } else if (token.kind === '->' || token.kind === '||' || token.kind === '~>') {
        this.checkOperator(token, operator, before);
        operator = token;
      } else {
        if (token.kind === 'condition') this.readArm(token, bracket, operator, before);
        else {
          if (!operator && token.kind !== 'broken' && endsItem(before)) {
            this.reporter.report(headOf(token), 'missing-operator', { name: textOf(headOf(token)) });
          }
          bracket.startItem(token);
          const depth = { ...outside, arms: outside.arms + bracket.openArms };
          bracket.add(this.noteCapture(this.readItem(token, bracket, depth)), operator);
        }
        if (outside.arms + bracket.openArms > MAX_DEPTH) this.reporter.giveUp(token.span, 'too-deep');
        operator = undefined;
      }
    }
    return undefined;
  }

  private checkOperator(token: MarkToken, pending: MarkToken | undefined, before: Token | undefined): void {
    if (token.kind === '~>') {
      const next = this.peek();
      const isSpare = !next || next.kind === ']';
      if (!isSpare && next.kind !== 'condition' && before?.kind !== 'broken') {
        this.reporter.report(token.span, 'arrow-without-condition');
      }
    } else if (pending || !before || before.kind === '[') {
      this.reporter.report(token.span, 'spare-operator', { operator: token.kind });
    }
  }

  private refuseOperator(span: Span): void {
    const found = textOf(span);
    const kind = this.shared.vocabulary.proseKind(found);
    if (kind) this.reporter.report(span, 'prose-definition', { name: found, kind });
    else this.reporter.report(span, 'unknown-operator', { found, meant: MEANT_OPERATORS.get(found) });
  }

  private readArm(first: ConditionToken, bracket: Bracket, operator?: MarkToken, before?: Token): void {
    const { captures } = this.shared;
    const latestNamed = namesOf(first).reduce(
      (latest, name) => Math.max(latest, captures.get(name) ?? -1),
      -1,
    );
    const tests: ArmItem['tests'] = [this.testOf(first)];
    let last = first;
    let arrow = this.take('~>');
    for (let next = this.peek(); next?.kind === 'condition'; next = this.peek()) {
      if (last.capture || isIndentedUnder(next, last)) break;
      this.index++;
      tests.push(this.testOf((last = next)));
      arrow = this.take('~>');
    }
    const next = this.peek();
    const body = startsItem(next) || (next?.kind === 'condition' && !last.capture) ? next : undefined;
    // `(if passed):ok -> deploy` may be a slip for `~>`, and would deploy in any case.
    const mayBeSlip = !arrow && next?.kind === '->' && startsItem(this.tokens[this.index + 1]);
    if (!body && (!last.capture || mayBeSlip) && next?.kind !== 'stray')
      this.reporter.report(last.span, 'empty-arm');
    const isAttached = endsItem(before) && before?.row === first.row;
    const capturesBefore = this.shared.captureCount;
    bracket.addArm({ arm: { tests, operator, items: [] }, body, isAttached, capturesBefore, latestNamed });
  }

  private testOf(token: ConditionToken): TestItem {
    return this.noteCapture({ kind: 'test', token, capture: token.capture });
  }

  private readItem(token: Token, bracket: Bracket, depth: Depth): Item {
    if (token.kind === '[') return this.readGroup(token, bracket, depth);
    if (token.kind !== 'step') return { ...token, kind: 'broken' };
    const opener = this.tokens[this.index + 1];
    if (this.peek()?.kind === '=>' && opener?.kind === '[') {
      this.index += 2;
      return { ...this.readGroup(opener, bracket, depth), header: token, span: headOf(token) };
    }
    if (token.options && this.take('=>')) {
      this.reporter.report(headOf(token), 'missing-body', { head: `${token.segments[0].text}(…) =>` });
      return { ...token, kind: 'broken' };
    }
    return this.readStep(token, bracket, depth);
  }

  private readGroup(open: MarkToken, outer: Bracket, depth: Depth): GroupItem {
    const bracket = new Bracket(this.reporter, { opener: open, outer });
    const close = this.fill(bracket, deeper(depth, open.span, this.reporter));
    const items = bracket.close();
    if (!close) this.reporter.report(open.span, 'unclosed', { opener: '[', closer: ']' });
    else if (items.length === 0) this.reporter.report(open.span, 'empty-brackets');
    return { kind: 'group', span: open.span, open, items, close, capture: close?.capture };
  }

  private readStep(token: StepToken, bracket: Bracket, depth: Depth): Item {
    const { vocabulary } = this.shared;
    const step: StepItem = {
      kind: 'step',
      token,
      depth,
      ...splitName(token, (name) => vocabulary.isDefined(name)),
    };
    if (!step.name.startsWith('@') || vocabulary.isBuiltInStep(token)) return step;
    const action = vocabulary.action(step.name);
    if (action) return { ...step, kind: 'action', items: this.readAction(step, action) };

    const first = this.firstLabels.get(step.name);
    if (!first) this.firstLabels.set(step.name, step);
    if (!first || token.options || token.prompt || step.capture) return step;
    const { condition, label } = bracket.lookBack(step.name);
    if (!condition || first.span.start > condition.span.start) return step;
    if (label) label.isJumpedTo = true;
    return { ...step, kind: 'jump', target: label ?? first };
  }

  private readAction({ name, span, depth }: StepItem, tokens: Token[]): Item[] {
    const { openActions, expansion } = this.shared;
    if (openActions.includes(name)) {
      this.reporter.giveUp(span, 'cycle', { names: [...openActions.slice(openActions.indexOf(name)), name] });
    }
    expansion.count(span, sizeOf(tokens));
    openActions.push(name);
    const items = new Parser(tokens, this.shared).parse(deeper(depth, span, this.reporter));
    openActions.pop();
    return items;
  }

  private noteCapture<T extends Item | TestItem>(item: T): T {
    if (item.capture) this.shared.captures.set(item.capture.text, this.shared.captureCount++);
    return item;
  }

  private peek(): Token | undefined {
    return this.tokens[this.index];
  }

  private next(): Token | undefined {
    return this.tokens[this.index++];
  }

  private take(kind: Token['kind']): Token | undefined {
    return this.peek()?.kind === kind ? this.next() : undefined;
  }
}

function startsItem(token: Token | undefined): boolean {
  return token?.kind === 'step' || token?.kind === '[' || token?.kind === 'broken';
}

function endsItem(token: Token | undefined): boolean {
  return token?.kind === 'step' || token?.kind === ']';
}

function headOf(token: Token): Span {
  return token.kind === 'step' ? token.segments[0].span : token.span;
}
