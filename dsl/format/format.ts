import { type Analysis, analyze, compile } from '../compile';
import type { CompiledFlow } from '../compiled-flow';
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
  if (compiled && meaningOf(compiled) === meaningOf(analysis.compiled)) return { text, errors: [] };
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

/** A compiled flow without its positions. */
function meaningOf(flow: CompiledFlow): string {
  const isPosition = (key: string, value: unknown): boolean =>
    key === 'at' && Object.hasOwn(value as object, 'column');
  return JSON.stringify(flow, (key, value: unknown) => (isPosition(key, value) ? undefined : value));
}
