/** As in `class MY_EXPORT Table {`, which the grammar takes for a function. */
const BEFORE_CLASS_NAME =
  /(?<=\b(?:class|struct) )[A-Z][A-Z\d_]+(?= (?!final\b)\w+\s*(?:final\s*)?(?::(?!:)|\{))/;
/** Clang's notes on locks, which stand after a member. */
const AFTER_MEMBER = /\b[A-Z_]{0,20}(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED)\([^()\n]*\)/;
const MACROS = new RegExp(`${BEFORE_CLASS_NAME.source}|${AFTER_MEMBER.source}`, 'g');

/** Blanks the macros that keep the grammar of C++ from seeing a class. Every position stays the same. */
export function withoutMacros(text: string): string {
  return text.replace(MACROS, (macro) => ' '.repeat(macro.length));
}
