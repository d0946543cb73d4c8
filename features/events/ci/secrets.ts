import { isSecretVariable } from '../../../activities/sandbox/variables';
import type { Environment } from '../../../project/variables';
import { HIDDEN, hiding, hidingLines, mapStrings } from '../../../protocol/text';

/** A shorter value, such as `true` or `test`, occurs everywhere. */
const SHORTEST_SECRET = 8;

/** These tell by their form, also to a shell that does not have them. */
const WELL_KNOWN = new RegExp(
  [
    /\b(gh[pousr]_|github_pat_|sk-ant-|sk-proj-|xox[abps]-|xapp-|npm_(?!config|package))[\w-]{20,}/,
    /\b(AKIA|ASIA)[A-Z\d]{16}\b/,
    /(?<=:\/\/[^\s/@:]{0,200}:)[^\s/@]{1,500}(?=@)/,
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^]*?(PRIVATE KEY-----|$)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** For text that is published. A run hides only its secret parameters and answers, but a command may print any variable. */
export function hidingSecrets({ shell, dotenv }: Environment): <T>(data: T) => T {
  const secrets = [...Object.entries(shell), ...Object.entries(dotenv)]
    .filter(([name, value]) => isSecretVariable(name, value) || name.startsWith('TENUTO_NOTIFY_'))
    .map(([, value]) => value.trim())
    .filter(({ length }) => length >= SHORTEST_SECRET);
  const [whole, lines] = [hiding(secrets), hidingLines(secrets)];
  return (data) => mapStrings(lines(whole(data)), (text) => text.replace(WELL_KNOWN, HIDDEN));
}
