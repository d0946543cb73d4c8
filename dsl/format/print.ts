import { textOf } from '../source/source';
import type { Name } from '../syntax/scanner';
import type { ConditionToken, StepToken } from '../syntax/tokens';
import { type ArmItem, type ChoiceItem, endsInJump, type GroupItem, type Item } from '../syntax/tree';
import type { Page } from './page';

const SHORT_GROUP = 60;

/** One step a line, each with its operator at the end. */
export function printItems(items: Item[], level: number, page: Page): void {
  for (const [index, item] of items.entries()) {
    const isAttached = item.kind === 'choice' && staysAttached(item, items[index - 1], page);
    if (index > 0) page.write(isAttached ? ' ' : ' ->');
    if (!isAttached) page.startLine(level, item.span);
    printItem(item, level, page, index === items.length - 1);
  }
}

/** The item's line has been started. `isLast` says that nothing follows it in its sequence. */
function printItem(item: Item, level: number, page: Page, isLast: boolean): void {
  switch (item.kind) {
    case 'step':
    case 'jump':
    case 'action':
      return page.write(stepText(item.token), item.token);
    case 'group':
      return printGroup(item, level, page);
    case 'parallel':
      return item.branches.forEach((branch, index) => {
        if (index > 0) page.write(' ||');
        if (index > 0) page.startLine(level, branch.span);
        printItem(branch, level, page, false);
      });
    case 'choice':
      return printChoice(item, level, page, isLast);
  }
}

function printGroup(group: GroupItem, level: number, page: Page): void {
  const { header, open, items, close = open } = group;
  if (header) page.write(`${stepText(header)} => `, header);
  const short = page.hasAsideBefore(close.span) ? undefined : shortText(group);
  page.write('[', open);
  if (short !== undefined) page.write(short);
  else {
    page.open();
    printItems(items, level + 1, page);
    page.startClosingLine(level, close.span);
  }
  page.write(`]${captureText(group.capture)}`, close);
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
function printChoice({ arms }: ChoiceItem, level: number, page: Page, isLast: boolean): void {
  const endsByItself = isLast || endsInJump(arms.at(-1)?.items.at(-1));
  const isFlat = endsByItself && arms.every(({ items }) => items.length <= 1 && items.every(isOneStep));
  for (const [index, { tests, items, operator }] of arms.entries()) {
    if (index > 0) {
      if (arms[index - 1]?.items.length) page.write(operator?.kind === '||' ? ' ||' : ' ->');
      page.startLine(level, tests[0].token.span);
    }
    tests.forEach(({ token }, index) => page.write((index > 0 ? ' ' : '') + conditionText(token), token));
    const [first] = items;
    if (first && isFlat && !page.hasAsideBefore(first.span)) {
      page.write(' ');
      printItem(first, level, page, false);
    } else if (first) {
      page.open();
      printItems(items, level + 1, page);
    }
  }
}

function isOneStep({ kind }: Item): boolean {
  return kind !== 'choice' && kind !== 'parallel';
}

/** `test (if failed)~> @try` stays on one line, if it was written so. */
function staysAttached({ arms, span }: ChoiceItem, before: Item | undefined, page: Page): boolean {
  const [{ operator, tests }] = arms as [ArmItem];
  const last =
    before?.kind === 'group' ? before.close : before && 'token' in before ? before.token : undefined;
  return arms.length === 1 && !operator && last?.row === tests[0].token.row && !page.hasAsideBefore(span);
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
