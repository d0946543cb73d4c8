import { isSecretVariable } from '../project/secret-variables';
import type { Environment } from '../project/variables';
import { HIDDEN, hiding, hidingLines, mapStrings } from '../protocol/text';
import { hideCredentials } from '../protocol/token-forms';

/** A shorter value, such as `true` or `test`, occurs everywhere. */
const SHORTEST_SECRET = 8;

/** For text that is published. A run hides only its secret parameters and answers, but a command may print any variable. */
export function hidingSecrets({ shell, dotenv }: Environment): <T>(data: T) => T {
  const secrets = [...Object.entries(shell), ...Object.entries(dotenv)]
    .filter(([name, value]) => isSecretVariable(name, value) || name.startsWith('TENUTO_NOTIFY_'))
    .map(([, value]) => value.trim())
    .filter(({ length }) => length >= SHORTEST_SECRET);
  const [whole, lines] = [hiding(secrets), hidingLines(secrets)];
  return (data) => mapStrings(lines(whole(data)), (text) => hideCredentials(hideHalves(text, secrets)));
}

/** A name or a label may have been cut in the middle of a secret. */
function hideHalves(text: string, secrets: string[]): string {
  const isPiece = (piece: string): boolean => secrets.some((secret) => secret.includes(piece));
  const hide = (part: string, index: number, { length: count }: string[]): string => {
    let [start, end] = [0, part.length];
    if (index > 0) while (start < end && isPiece(part.slice(0, start + 1))) start++;
    if (start < SHORTEST_SECRET) start = 0;
    if (index < count - 1) while (end > start && isPiece(part.slice(end - 1))) end--;
    if (part.length - end < SHORTEST_SECRET) end = part.length;
    return (start > 0 ? HIDDEN : '') + part.slice(start, end) + (end < part.length ? HIDDEN : '');
  };
  return text.split('…').map(hide).join('…');
}
