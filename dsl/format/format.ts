import { type Analysis, analyze, compile } from '../compile';
import { type Diagnostic, isError } from '../diagnostics/diagnostic';
import { Reporter } from '../diagnostics/reporter';
import type { CompilerHost } from '../host';
import { type SourceFile, textOf, trimmed } from '../source/source';
import { LineWriter } from './line-writer';
import { printItems } from './print';

export interface Formatted {
  /** Absent when there is any error. */
  text?: string;
  errors: Diagnostic[];
}

/** Lays out the flow text of a file. The rest of the file, its BOM and its line endings stay as they are. */
export function format(source: SourceFile, host: CompilerHost = {}): Formatted {
  const { analysis, diagnostics } = analyze(source, host);
  if (!analysis) return { errors: diagnostics.filter(isError) };
  // In `workflow: a -> b` there is only one line to lay out on.
  if (analysis.document.layout.under === 'inline-key') return { text: source.text, errors: [] };

  const bom = source.text.startsWith('\ufeff') ? '\ufeff' : '';
  const text = bom + layOut(analysis).replaceAll('\n', source.text.includes('\r\n') ? '\r\n' : '\n');
  const { compiled } = text === source.text ? analysis : compile({ ...source, text }, host);
  if (compiled && meansTheSame(compiled, analysis.compiled)) return { text, errors: [] };
  const reporter = new Reporter();
  reporter.report(trimmed(analysis.document.span), 'cannot-format');
  return { errors: reporter.diagnostics() };
}

function layOut({ document, items }: Analysis): string {
  const { source, span, layout } = document;
  const [before, flowText, after] = [
    source.text.slice(0, span.start),
    textOf(span),
    source.text.slice(span.end),
  ];
  const margin = layout.under === 'nothing' ? '' : (/^[ \t]*(?=[^\s#])/m.exec(flowText)?.[0] ?? '');
  const writer = new LineWriter(document, margin);
  printItems(items, 0, writer);
  const blankBefore = before && /^[ \t]*\n/.test(flowText) ? '\n' : '';
  const blankAfter = after && /\n[ \t]*\n/.test(flowText.slice(flowText.trimEnd().length)) ? '\n' : '';
  return `${before}${blankBefore}${writer.finish()}\n${blankAfter}${after}`;
}

/** Whether two compiled flows, or parts of them, differ only in their positions. */
function meansTheSame(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (!isObject(left) || !isObject(right)) return false;
  const [keys, others] = [Object.keys(left), Object.keys(right)];
  const isPosition = (key: string): boolean => key === 'at' && isObject(left.at) && 'column' in left.at;
  return (
    keys.length === others.length &&
    keys.every(
      (key, index) => key === others[index] && (isPosition(key) || meansTheSame(left[key], right[key])),
    )
  );
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
