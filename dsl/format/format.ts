import { compile, understand, type Understood } from '../compile';
import { type Diagnostic, isError } from '../diagnostics/diagnostic';
import { Reporter } from '../diagnostics/reporter';
import type { Plan } from '../plan';
import { type SourceFile, textOf, trimmed } from '../source/source';
import type { Surroundings } from '../surroundings';
import { Page } from './page';
import { printItems } from './print';

export interface Formatted {
  /** Absent when there is any error. */
  text?: string;
  errors: Diagnostic[];
}

/** Lays out the flow text of a file. The rest of the file, its BOM and its line endings stay as they are. */
export function format(source: SourceFile, surroundings: Surroundings = {}): Formatted {
  const { understood, diagnostics } = understand(source, surroundings);
  if (!understood) return { errors: diagnostics.filter(isError) };
  // In `workflow: a -> b` there is only one line to lay out on.
  if (understood.document.layout.under === 'inline-key') return { text: source.text, errors: [] };

  const bom = source.text.startsWith('\ufeff') ? '\ufeff' : '';
  const text = bom + layOut(understood).replaceAll('\n', source.text.includes('\r\n') ? '\r\n' : '\n');
  const { plan } = text === source.text ? understood : compile({ ...source, text }, surroundings);
  if (plan && meaningOf(plan) === meaningOf(understood.plan)) return { text, errors: [] };
  const reporter = new Reporter();
  reporter.report(trimmed(understood.document.span), 'cannot-format');
  return { errors: reporter.diagnostics() };
}

function layOut({ document, items }: Understood): string {
  const { source, span, layout } = document;
  const [before, flowText, after] = [
    source.text.slice(0, span.start),
    textOf(span),
    source.text.slice(span.end),
  ];
  const margin = layout.under === 'nothing' ? '' : (/^[ \t]*(?=[^\s#])/m.exec(flowText)?.[0] ?? '');
  const page = new Page(document, margin);
  printItems(items, 0, page);
  const blankBefore = before && /^[ \t]*\n/.test(flowText) ? '\n' : '';
  const blankAfter = after && /\n[ \t]*\n/.test(flowText.slice(flowText.trimEnd().length)) ? '\n' : '';
  return `${before}${blankBefore}${page.finish()}\n${blankAfter}${after}`;
}

/** A plan without its positions. */
function meaningOf(plan: Plan): string {
  const isPosition = (key: string, value: unknown): boolean =>
    key === 'at' && Object.hasOwn(value as object, 'column');
  return JSON.stringify(plan, (key, value: unknown) => (isPosition(key, value) ? undefined : value));
}
