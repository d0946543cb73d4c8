import { HIDDEN } from './text';

const FORMS = new RegExp(
  [
    /<<sealed:[\w.-]+>>/,
    /\b(gh[pousr]_|github_pat_|sk-ant-|sk-proj-|xox[abps]-|xapp-|npm_(?!config|package))[\w-]{20,}/,
    /\b(AKIA|ASIA)[A-Z\d]{16}\b/,
    // A key may be cut short. A text that only names its first line goes on with words.
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?=[^]{0,200}?[A-Za-z\d+/]{40})[^]*?(PRIVATE KEY-----|$)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Hides the tokens and keys that tell by their form, so it needs no list of them. */
export function hideTokenForms(text: string): string {
  return text.replace(FORMS, HIDDEN);
}

const PASSWORD_IN_URL = /(?<=:\/\/[^\s/@:]{0,200}:)[^\s/@]{1,500}(?=@)/g;

/** The same, and the password of any URL. */
export function hideCredentials(text: string): string {
  return hideTokenForms(text).replace(PASSWORD_IN_URL, HIDDEN);
}
