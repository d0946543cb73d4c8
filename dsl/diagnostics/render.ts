import stringWidth from 'string-width';
import type { Diagnostic } from './diagnostic';

export type Palette = Record<'red' | 'yellow' | 'dim' | 'bold', (text: string) => string>;

const PLAIN: Palette = { red: String, yellow: String, dim: String, bold: String };
const COLUMNS = 80;

/** A tab or a control character would move the text away from its carets. */
function visible(text: string): string {
  return text.replaceAll('\t', '  ').replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd');
}

export function renderDiagnostic(diagnostic: Diagnostic, colors: Palette = PLAIN): string {
  const { severity, message, hint = '', notes = [], file, line, column, excerpt } = diagnostic;
  const paint = severity === 'error' ? colors.red : colors.yellow;
  const heading = `${colors.bold(paint(`${severity}:`))} ${colors.bold(visible(message))}`;
  if (!excerpt) return heading;
  const margin = ' '.repeat(String(line).length);
  const gutter = colors.dim(`${margin}│`);
  const before = visible(excerpt.before);
  const marked = visible(excerpt.marked);
  const carets = ' '.repeat(stringWidth(before)) + '^'.repeat(Math.max(1, stringWidth(marked)));
  const hintFits = margin.length + carets.length + hint.length + 3 <= COLUMNS;
  const pointer = hintFits ? [`${carets} ${hint}`.trimEnd()] : [carets, hint].filter(Boolean);
  return [
    heading,
    `${colors.dim(`${margin}┌─`)} ${visible(file)}:${line}:${column}`,
    `${colors.dim(`${line}│`)} ${before}${marked}${visible(excerpt.after)}`.trimEnd(),
    ...pointer.map((text) => `${gutter} ${paint(visible(text))}`),
    ...notes.map((note) => `${gutter} ${visible(note)}`),
  ].join('\n');
}
