import { escapeTags, quoted } from '../../../protocol/tags';
import { cut, hiding, hidingLines } from '../../../protocol/text';
import { hideTokenForms } from '../../../protocol/token-forms';

/** GitHub refuses a body of over 65,536 characters, and Tenuto adds to the text. */
const MOST_CHARS = 50_000;
/** It has no width, and ends a word for GitHub. */
const BREAK = '\u200b';

const TAGS = ['issue', 'maintainer_comment', 'failed_check'] as const;
const CLOSING =
  /(?<![a-z])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[^a-z\d#]*(?:#\d|gh-\d|(?<![\w.-])[\w.-]{1,100}\/[\w.-]{1,100}#\d|https?:\/\/\S{1,300}\/(?:issues|pull)\/\d))/gi;

export function withoutSecrets(text: string, secrets: string[]): string {
  return hideTokenForms(hidingLines(secrets)(hiding(secrets)(text)));
}

/**
 * Text that a model may have written, fit to post under the token's name. It reads the same, but mentions nobody,
 * closes no issue, gives no bot a command, loads no image and hides nothing.
 */
export function publicText(text: string, secrets: string[]): string {
  const fit = withoutSecrets(text, secrets)
    // GitHub looks for mentions after it has decoded these.
    .replace(/&(?=#\w+;|commat;|num;)/g, `&${BREAK}`)
    .replace(/(?<![a-z\d])@(?!\u200b)(?=\S)/gi, `@${BREAK}`)
    .replace(CLOSING, '$1 (see)')
    .replace(/^([ \t]*)\/(?=[a-z][\w-]*(\s|$))/gim, `$1${BREAK}/`)
    .replace(/<(?=!--|img|picture|source|video)|!(?=\[)/gi, `$&${BREAK}`);
  return cut(fit, MOST_CHARS);
}

/** Text from GitHub, for an agent. It can neither end its tag nor pose as a maintainer's. */
export function outside(tag: (typeof TAGS)[number], text: string): string {
  return quoted(tag, escapeTags(text, ...TAGS));
}
