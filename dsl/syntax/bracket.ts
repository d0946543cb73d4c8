import type { Reporter } from '../diagnostics/reporter';
import { lineOf } from '../source/source';
import { asksForStatus } from './expression';
import type { ConditionToken, MarkToken, Place } from './tokens';
import { type ArmItem, type ChoiceItem, endsInJump, type Item, type StepItem } from './tree';

/** A sequence that is still growing, with the `@names` in it. */
interface Run {
  items: Item[];
  labels: Map<string, StepItem>;
}

/** The latest arm of a choice. Even once it has ended, a condition can add another arm to that choice. */
interface OpenArm extends Run {
  choice: ChoiceItem;
  condition: ConditionToken;
  /** The indentation of its first step, if that stands on a later line and deeper than the condition. */
  indent?: number;
  /** The number of captures that came before its steps. */
  capturesBefore: number;
  endedBy?: 'layout' | 'jump' | 'keeping';
  /** The first later line that it reaches without being indented. */
  reaches?: number;
}

export interface NewArm {
  arm: ArmItem;
  /** The first token of its steps. Absent when it only keeps a result. */
  body?: Place;
  /** It follows a step on the same line, with no operator. */
  isAttached: boolean;
  capturesBefore: number;
  /** The number of captures before the latest that its first condition names, or -1. */
  latestNamed: number;
}

export function isIndentedUnder(token: Place, condition: Place): boolean {
  return token.row > condition.row && token.indent > condition.indent;
}

/** The inside of one pair of brackets, or the whole text. It decides where arms start and end. */
export class Bracket {
  private readonly root: Run = { items: [], labels: new Map() };
  private readonly arms: OpenArm[] = [];
  private readonly operators = new Set<string>();

  constructor(
    private readonly reporter: Reporter,
    private readonly inside?: { opener: MarkToken; outer: Bracket },
  ) {}

  get openArms(): number {
    return this.arms.length;
  }

  /** Ends the indented arms that this token is not under. */
  reach(token: Place): void {
    const index = this.arms.findIndex(
      ({ indent, endedBy, condition }) =>
        indent !== undefined && !endedBy && token.indent <= condition.indent,
    );
    const arm = this.arms[index];
    if (!arm) return;
    const innermost = this.arms.at(-1) ?? arm;
    if (!innermost.endedBy && innermost.items.length === 0)
      this.reporter.report(innermost.condition.span, 'empty-arm');
    this.closeArms(index + 1, 'the end of the indented lines');
    arm.endedBy = 'layout';
  }

  /** Call before reading an item: whether it is a jump depends on the arm that it is in. */
  startItem(token: Place): void {
    if (this.arms.at(-1)?.endedBy) this.closeArms(this.arms.length - 1, 'its jump');
    for (const arm of this.arms) {
      const isLevel = token.row > arm.condition.row && token.indent <= arm.condition.indent;
      if (isLevel) arm.reaches ??= lineOf(token.span);
    }
  }

  add(item: Item, operator: MarkToken | undefined): void {
    const arm = this.arms.at(-1);
    const { items, labels } = arm ?? this.root;
    const last = items.at(-1);
    if (operator && !arm) this.operators.add(operator.kind);
    if (operator?.kind !== '||' || !last) items.push(item);
    else if (last.kind === 'parallel') last.branches.push(item);
    else {
      items[items.length - 1] = { kind: 'parallel', span: last.span, branches: [last, item] };
      if (arm) this.reporter.report(operator.span, 'branch-in-arm');
    }
    if (item.kind === 'step' && item.name.startsWith('@')) labels.set(item.name, item);
    if (arm && endsInJump(item)) arm.endedBy = 'jump';
  }

  addArm(next: NewArm): void {
    const { arm, body, capturesBefore } = next;
    const current = this.arms.at(-1);
    const choice = current && isNextArm(current, next) ? this.leaveArm(current, arm) : this.startChoice(arm);
    choice.arms.push(arm);
    const condition = (arm.tests.at(-1) ?? arm.tests[0]).token;
    const indent = body && isIndentedUnder(body, condition) ? body.indent : undefined;
    const endedBy = body ? undefined : 'keeping';
    this.arms.push({
      choice,
      condition,
      items: arm.items,
      labels: new Map(),
      indent,
      capturesBefore,
      endedBy,
    });
  }

  /** The condition of the innermost arm, and the latest `name` before it that is still open. */
  lookBack(name: string, condition?: ConditionToken): { condition?: ConditionToken; label?: StepItem } {
    const innermost = condition ? undefined : this.arms.at(-1);
    condition ??= innermost?.condition;
    const earlier = condition ? [this.root, ...this.arms].filter((run) => run !== innermost) : [];
    const label = earlier.findLast(({ labels }) => labels.has(name))?.labels.get(name);
    return label || !this.inside ? { condition, label } : this.inside.outer.lookBack(name, condition);
  }

  close(): Item[] {
    this.closeArms(0, this.inside ? 'the closing bracket' : 'the end of the text');
    if (this.inside && this.operators.has('->') && this.operators.has('||')) {
      this.reporter.report(this.inside.opener.span, 'mixed-operators');
    }
    return this.root.items;
  }

  private startChoice({ tests: [{ token }], operator }: ArmItem): ChoiceItem {
    this.startItem(token);
    const around = this.arms.at(-1);
    if (token.expression?.kind === 'else') this.reporter.report(token.span, 'lone-else');
    if (around?.indent !== undefined && token.indent < around.indent) {
      this.reporter.report(token.span, 'ragged-arm', { line: lineOf(around.condition.span) });
    }
    const choice: ChoiceItem = { kind: 'choice', span: token.span, arms: [] };
    this.add(choice, operator);
    return choice;
  }

  private leaveArm({ choice, items, endedBy }: OpenArm, { tests: [{ token }] }: ArmItem): ChoiceItem {
    const outer = this.arms.at(-2);
    if (outer && outer.indent === undefined && endedBy !== 'keeping') {
      this.reporter.report(token.span, 'which-choice', {
        inner: lineOf(choice.span),
        outer: lineOf(outer.choice.span),
      });
    }
    if (!endedBy && items.length > 1 && asksForStatus(token.expression)) {
      this.reporter.report(token.span, 'status-of-subject', { line: lineOf(choice.span) });
    }
    this.closeArms(this.arms.length - 1, 'the next arm');
    return choice;
  }

  private closeArms(keep: number, end: string): void {
    for (const { reaches, condition, endedBy } of this.arms.splice(keep)) {
      if (reaches === undefined) continue;
      this.reporter.report(condition.span, 'arm-goes-on', { line: reaches, end: endedBy ? 'its jump' : end });
    }
  }
}

/** Whether a condition inside or after an arm is the next arm of that choice, rather than a new choice. */
function isNextArm(current: OpenArm, { arm, isAttached, latestNamed }: NewArm): boolean {
  if (current.endedBy === 'keeping' || current.endedBy === 'jump') return true;
  if (current.items.length === 0) return false;
  if (arm.operator?.kind === '||' || arm.tests[0].token.expression?.kind === 'else') return true;
  if (latestNamed >= current.capturesBefore) return false;
  return current.endedBy === 'layout' || (!isAttached && current.indent === undefined);
}
