import { textOf } from '../source/source';
import type { Name } from '../syntax/scanner';
import type { ConditionToken, StepToken } from '../syntax/tokens';
import { type ArmItem, type ChoiceItem, endsInJump, type GroupItem, type Item } from '../syntax/tree';
import type { LineWriter } from './line-writer';

const SHORT_GROUP = 60;

/** One step a line, each with its operator at the end. */
export function printItems(items: Item[], level: number, writer: LineWriter): void {
  for (const [index, item] of items.entries()) {
    const isAttached = item.kind === 'choice' && staysAttached(item, items[index - 1], writer);
    if (index > 0) writer.write(isAttached ? ' ' : ' ->');
    if (!isAttached) writer.startLine(level, item.span);
    printItem(item, level, writer, index === items.length - 1);
  }
}

/** The item's line has been started. `isLast` says that nothing follows it in its sequence. */
function printItem(item: Item, level: number, writer: LineWriter, isLast: boolean): void {
  switch (item.kind) {
    case 'step':
    case 'jump':
    case 'action':
      return writer.write(stepText(item.token), item.token);
    case 'group':
      return printGroup(item, level, writer);
    case 'parallel':
      return item.branches.forEach((branch, index) => {
        if (index > 0) writer.write(' ||');
        if (index > 0) writer.startLine(level, branch.span);
        printItem(branch, level, writer, false);
      });
    case 'choice':
      return printChoice(item, level, writer, isLast);
  }
}

function printGroup(group: GroupItem, level: number, writer: LineWriter): void {
  const { header, open, items, close = open } = group;
  if (header) writer.write(`${stepText(header)} => `, header);
  const short = writer.hasAsideBefore(close.span) ? undefined : shortText(group);
  writer.write('[', open);
  if (short !== undefined) writer.write(short);
  else {
    writer.open();
    printItems(items, level + 1, writer);
    writer.startClosingLine(level, close.span);
  }
  writer.write(`]${captureText(group.capture)}`, close);
}

/** Brackets around a few short steps stay on one line, if they were written on one. */
function shortText({ open, close, items }: GroupItem): string | undefined {
  const [first] = items;
  const isParallel = items.length === 1 && first?.kind === 'parallel';
  const parts = isParallel ? first.branches : items;
  if (open.row !== close?.row || !parts.every((part) => 'token' in part)) return undefined;
  const text = parts.map(({ token }) => stepText(token)).join(isParallel ? ' || ' : ' -> ');
  return text.length <= SHORT_GROUP && !text.includes('\n') ? text : undefined;
}

/** Arms are indented, which always shows where they end, unless each is one step and nothing can join it. */
function printChoice({ arms }: ChoiceItem, level: number, writer: LineWriter, isLast: boolean): void {
  const endsByItself = isLast || endsInJump(arms.at(-1)?.items.at(-1));
  const isFlat = endsByItself && arms.every(({ items }) => items.length <= 1 && items.every(isOneStep));
  for (const [index, { tests, items, operator }] of arms.entries()) {
    if (index > 0) {
      if (arms[index - 1]?.items.length) writer.write(operator?.kind === '||' ? ' ||' : ' ->');
      writer.startLine(level, tests[0].token.span);
    }
    tests.forEach(({ token }, index) => writer.write((index > 0 ? ' ' : '') + conditionText(token), token));
    const [first] = items;
    if (first && isFlat && !writer.hasAsideBefore(first.span)) {
      writer.write(' ');
      printItem(first, level, writer, false);
    } else if (first) {
      writer.open();
      printItems(items, level + 1, writer);
    }
  }
}

function isOneStep({ kind }: Item): boolean {
  return kind !== 'choice' && kind !== 'parallel';
}

/** `test (if failed)~> @try` stays on one line, if it was written so. */
function staysAttached({ arms, span }: ChoiceItem, before: Item | undefined, writer: LineWriter): boolean {
  const [{ operator, tests }] = arms as [ArmItem];
  const last =
    before?.kind === 'group' ? before.close : before && 'token' in before ? before.token : undefined;
  return arms.length === 1 && !operator && last?.row === tests[0].token.row && !writer.hasAsideBefore(span);
}

function stepText({ segments, options, prompt, capture }: StepToken): string {
  const name = segments.map(({ text }) => text).join(':');
  return (
    name +
    (options ? textOf(options.span) : '') +
    (prompt ? `:${textOf(prompt.span)}` : '') +
    captureText(capture)
  );
}

function conditionText({ inside, capture }: ConditionToken): string {
  return `(${textOf(inside)})${captureText(capture)}~>`;
}

function captureText(capture: Name | undefined): string {
  return capture ? `:${capture.text}` : '';
}
