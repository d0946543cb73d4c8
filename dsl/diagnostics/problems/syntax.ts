import { code, error } from '../wording';

export const SYNTAX_PROBLEMS = {
  'open-string': ({ quote }: { quote: string }) =>
    error('this string is never closed', `end it with ${code(quote)}`),
  'typographic-quote': () => error('typographic quotes do not make a string', 'use straight quotes: `"…"`'),
  'single-quoted-prompt': () => error('single quotes do not make a prompt', 'use double quotes: `"…"`'),
  'quote-in-string': () =>
    error(
      'this quote ends the string, but the text goes on',
      'write `\\"` inside a string, or use `"""…"""`',
    ),
  'unquoted-prompt': ({ name }: { name: string }) =>
    error(`a prompt or a capture must follow ${code(`${name}:`)}`, `write ${code(`${name}:"…"`)}`),
  'prompt-without-step': () =>
    error('this string belongs to no step', 'put a name and a colon before it, as in `Explore:"…"`'),
  'late-options': () => error('options stand before the prompt', 'write `name(option=value):"…"`'),
  expected: ({ what, found }: { what: string; found: string }) =>
    error(`unexpected ${found ? code(found) : 'end of the text'}`, `expected ${what}`),
  unclosed: ({ opener, closer }: { opener: string; closer: string }) =>
    error(`this ${code(opener)} is never closed`, `add ${code(closer)}`),
  'stray-closer': () => error('this `]` closes nothing', 'remove it, or add the `[` that it belongs to'),
  'unknown-operator': ({ found, meant }: { found: string; meant?: string }) =>
    error(
      `${code(found)} has no meaning here`,
      meant ? `did you mean ${code(meant)}?` : 'steps are joined by `->` or `||`, and `#` starts a comment',
    ),
  'missing-operator': ({ name }: { name: string }) =>
    error(`no operator before ${code(name)}`, 'add `->` to run it next, or `||` to run it side by side'),
  'spare-operator': ({ operator }: { operator: string }) =>
    error(`${code(operator)} has no step before it`, 'remove it'),
  'arrow-without-condition': () =>
    error('`~>` needs a condition', 'write `(if passed)~>`, or `->` to go on in any case'),
  'empty-brackets': () => error('there is no step in these brackets', 'add one, or remove them'),
  'empty-condition': () => error('this condition is empty', 'write one, such as `(if passed)`'),
  'else-with-condition': () => error('`(else)` takes no condition', 'write `(else)~> (if …)~>` to need both'),
  'missing-body': ({ head }: { head: string }) =>
    error(`no steps follow ${code(head)}`, `write ${code(`${head} [ … ]`)}`),
};
