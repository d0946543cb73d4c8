import { isSecretVariable } from '../../../activities/sandbox/variables';
import type { Environment } from '../../../project/variables';
import { HIDDEN, hiding, hidingLines, mapStrings } from '../../../protocol/text';
import { hideTokenForms } from '../token-forms';

/** A shorter value, such as `true` or `test`, occurs everywhere. */
const SHORTEST_SECRET = 8;

const PASSWORD_IN_URL = /(?<=:\/\/[^\s/@:]{0,200}:)[^\s/@]{1,500}(?=@)/g;

/** For text that is published. A run hides only its secret parameters and answers, but a command may print any variable. */
export function hidingSecrets({ shell, dotenv }: Environment): <T>(data: T) => T {
  const secrets = [...Object.entries(shell), ...Object.entries(dotenv)]
    .filter(([name, value]) => isSecretVariable(name, value) || name.startsWith('TENUTO_NOTIFY_'))
    .map(([, value]) => value.trim())
    .filter(({ length }) => length >= SHORTEST_SECRET);
  const [whole, lines] = [hiding(secrets), hidingLines(secrets)];
  return (data) =>
    mapStrings(lines(whole(data)), (text) => hideTokenForms(text).replace(PASSWORD_IN_URL, HIDDEN));
}
