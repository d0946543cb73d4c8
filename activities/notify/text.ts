import type { Notice } from '../../protocol/notices';

type Escape = (text: string) => string;

const TITLE_CHARS = 250;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export const asEntities: Escape = (text) => text.replace(/[&<>]/g, (mark) => ENTITIES[mark] ?? mark);

/** The title, the message and the command within `limit`. It is the message that gives way. */
export function textOf(
  { title, message, command = '' }: Pick<Notice, 'title' | 'message' | 'command'>,
  limit: number,
  escape: Escape = (text) => text,
): string {
  const head = fitted(title, TITLE_CHARS, escape);
  const foot = fitted(command, limit / 2, escape);
  const body = fitted(message, limit - head.length - foot.length - '\n\n'.length * 2, escape);
  return [head, body, foot].filter(Boolean).join('\n\n');
}

/** Cuts between characters, so never inside an escape or a surrogate pair. */
export function fitted(text: string, limit: number, escape: Escape): string {
  const whole = escape(text);
  if (whole.length <= limit) return whole;
  let start = '';
  for (const character of text) {
    const longer = start + escape(character);
    if (longer.length >= limit) break;
    start = longer;
  }
  return `${start}…`;
}
