import { CONDITION_START } from '../../../dsl/syntax/condition';
import { NAME } from '../../../dsl/syntax/names';

/** A quote or a bracket that is still open. The brackets of a group do not count. */
export interface Opening {
  kind: 'string' | 'condition' | 'options' | 'record' | 'list' | 'comment';
  closer: string;
  /** Just after it. */
  start: number;
  /** Where its latest option or field starts. */
  itemStart: number;
}

const MARKS = /"""|\\[^]|->|~>|[\n"#,()[\]{}]/g;
const HEAD = new RegExp(String.raw`[$@]?${NAME}(?::(?:${NAME}|[./]){1,100}){0,10}[ \t]*$`, 'u');
const LONGEST_HEAD = 200;

/**
 * What is open at `to`, given what was at `from`. The lexer gives up on a half-typed step, and this does not.
 * With `untilClosed`, it stops as soon as nothing is open.
 */
export function scan(
  text: string,
  from: number,
  to: number,
  untilClosed?: Opening[],
): { open: Opening[]; end: number } {
  const open = untilClosed?.map((opening) => ({ ...opening })) ?? [];
  for (const { 0: mark, index } of text.slice(from, to).matchAll(MARKS)) {
    const [at, after] = [from + index, from + index + mark.length];
    const top = open.at(-1);
    const push = (kind: Opening['kind'], closer: string): void =>
      void open.push({ kind, closer, start: after, itemStart: after });
    if (mark === top?.closer) open.pop();
    else if (top?.kind === 'string' || top?.kind === 'comment') continue;
    else if (mark === '"' || mark === '"""') push('string', mark);
    else if (mark === '(')
      push(top?.kind === 'condition' || startsCondition(text, at) ? 'condition' : 'options', ')');
    else if (top?.kind === 'condition') continue;
    else if (mark === '#') push('comment', '\n');
    else if (mark === '{') push('record', '}');
    else if (mark === '[' && top) push('list', ']');
    else if ((mark === ',' || mark === '\n') && top) top.itemStart = after;
    else if (mark === '->' || mark === '~>') {
      if (untilClosed) break;
      open.length = 0;
    }
    if (untilClosed && open.length === 0) return { open, end: after };
  }
  return { open, end: to };
}

/** The name before the parenthesis that opens these options. */
export function ownerOf(text: string, { start }: Opening): { name: string; start: number } | undefined {
  const from = Math.max(0, start - LONGEST_HEAD);
  const found = HEAD.exec(text.slice(from, start - 1));
  return found ? { name: found[0].trim(), start: from + found.index } : undefined;
}

function startsCondition(text: string, at: number): boolean {
  CONDITION_START.lastIndex = at;
  return CONDITION_START.test(text);
}
