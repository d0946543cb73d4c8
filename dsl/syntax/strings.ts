import { NAME, sticky } from './names';
import type { Scanner } from './scanner';
import { piecesOf, type Text } from './text';

export const TYPOGRAPHIC_QUOTE = /[“”„‟‘’‚«»]/y;
export const ANY_QUOTE = /["'“”„‟‘’‚«»]/y;

const TYPOGRAPHIC_STRING = /[“”„‟«»][^“”«»"]*[“”«»"]|[‘’‚][^‘’\n]*[‘’]|.[^\n]*/y;
const SINGLE_QUOTED = /'[^'\n]*'/y;
const WHAT_FOLLOWS_A_STRING = /[\s:,|#()\]}=!<>&]|->|~>|$/y;
const REST_OF_PROMPT = sticky(String.raw`[^\n]{0,2000}?"(?=(?::${NAME})?[ \t]*(?:->|~>|\|\||[\](#\n]|$))`);
/** The end of a string that has run on into the next step and stopped at that step's opening quote. */
const NEXT_STEP = new RegExp(
  String.raw`(?:->|~>|\|\|)(?:[\s[]|#[^\n]*\n)*[$@]?${NAME}(?:\([^()]*\))?:$`,
  'u',
);
const LONGEST_HEAD = 400;

/** Reads the string that starts here. A mistake in its quotes is reported, and mended as well as can be. */
export function readString(scanner: Scanner): Text {
  const start = scanner.offset;
  const finish = (quote: number, escapes: boolean, end = scanner.offset - quote): Text => ({
    span: scanner.spanFrom(start),
    pieces: piecesOf(scanner.source.span(start + quote, Math.max(start + quote, end)), { escapes }),
  });

  if (scanner.sees(TYPOGRAPHIC_QUOTE)) {
    scanner.reporter.report(scanner.spanAhead(1), 'typographic-quote');
    scanner.take(TYPOGRAPHIC_STRING);
    return finish(1, true);
  }
  if (scanner.take(SINGLE_QUOTED)) return finish(1, false);

  const quote = scanner.peek('"""') ?? scanner.peek("'") ?? '"';
  const end = quote === "'" ? undefined : endOfString(scanner.text, start);
  const cut = end === undefined ? endWhenOpen(scanner, quote) : endWhenRunOn(scanner, end);
  if (cut !== undefined) {
    scanner.reporter.report(scanner.spanAhead(quote.length), 'open-string', { quote });
    scanner.offset = cut;
    return finish(quote.length, false, cut);
  }
  scanner.offset = end ?? start;
  if (!scanner.sees(WHAT_FOLLOWS_A_STRING) && scanner.sees(REST_OF_PROMPT)) {
    scanner.reporter.report(scanner.spanFrom(scanner.offset - 1), 'quote-in-string');
    scanner.take(REST_OF_PROMPT);
  }
  return finish(quote.length, quote === '"');
}

/** The offset after the double-quoted string at `start`, if it ends. */
export function endOfString(text: string, start: number): number | undefined {
  if (text.startsWith('"""', start)) {
    const closing = /"{3,}/g;
    closing.lastIndex = start + 3;
    return closing.test(text) ? closing.lastIndex : undefined;
  }
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === '"') return at + 1;
    if (text[at] === '\\') at++;
  }
  return undefined;
}

function endWhenOpen(scanner: Scanner, quote: string): number {
  return quote === "'"
    ? Math.min(scanner.source.endOfLine(scanner.offset), scanner.text.length)
    : scanner.text.length;
}

function endWhenRunOn(scanner: Scanner, end: number): number | undefined {
  WHAT_FOLLOWS_A_STRING.lastIndex = end;
  if (WHAT_FOLLOWS_A_STRING.test(scanner.text)) return undefined;
  const from = Math.max(scanner.offset + 1, end - LONGEST_HEAD);
  const nextStep = NEXT_STEP.exec(scanner.text.slice(from, end - 1));
  return nextStep ? from + nextStep.index : undefined;
}
