import { type Analysis, analyze, type Compilation } from '../compile';
import { type Diagnostic, fullMessage } from '../diagnostics/diagnostic';
import { Reporter } from '../diagnostics/reporter';
import type { CompilerHost } from '../host';
import { readDocument } from '../source/document';
import type { SourceFile } from '../source/source';
import { walk } from '../walk';
import { Comparison } from './comparison';
import { type Edit, type Plan, plansFor } from './plans';
import { sitesOf } from './sites';
import { insertAt, NEW, spliced } from './splices';
import { type Written, writtenOf } from './written';

export type { Side } from './insertion';
export type { Fields } from './written';
export type { Edit, Written };

export interface Edited {
  text: string;
  /** Where the step that was added or moved now starts. */
  at?: number;
}

export interface Refused {
  problem: string;
  /** The edit is sound, but changes what something else refers to. A person who has read the `problem` may want that. */
  anyway?: Edited;
}

const MOST_LISTED = 5;

/** Compiles a flow, and says where each node is written. */
export function survey(
  file: SourceFile,
  host: CompilerHost = {},
): Compilation & { written: Record<string, Written> } {
  const { analysis, diagnostics } = analyze(file, host);
  if (!analysis) return { diagnostics, written: {} };
  const { compiled } = analysis;
  const sites = sitesOf(analysis);
  const written = [...walk(compiled.body)].flatMap((node) => {
    const site = sites.get(node.id);
    return site ? [[node.id, writtenOf(site, node)] as const] : [];
  });
  return { compiled, diagnostics, written: Object.fromEntries(written) };
}

/** Changes only the text that it must. An edit is refused if it leaves an error, or changes what the rest means. */
export function edit(file: SourceFile, wanted: Edit, host: CompilerHost = {}): Edited | Refused {
  const { analysis, diagnostics } = analyze(file, host);
  if (firstError(diagnostics)) return { problem: 'the text has an error. Fix that first' };
  const plans = analysis ? plansFor(wanted, analysis) : firstStep(wanted, file);
  if (typeof plans === 'string') return { problem: plans };
  const [usual, other] = plans;
  const result = attempt(usual, file, analysis, host);
  const fits = (one: Edited | Refused): boolean => 'text' in one || one.anyway !== undefined;
  const second = other && !fits(result) && attempt(other, file, analysis, host);
  return second && fits(second) ? second : result;
}

function attempt(
  plan: Plan,
  file: SourceFile,
  before: Analysis | undefined,
  host: CompilerHost,
): Edited | Refused {
  const { splices, anchor, moved, rewritten } = plan;
  const { source } = before?.document ?? readDocument(file, new Reporter());
  const { text, origins } = spliced(source.text, splices);
  const { analysis: after, diagnostics } = analyze({ ...file, text }, host);
  const error = firstError(diagnostics);
  if (error) return { problem: fullMessage(error) };
  const at = moved ? origins.indexOf(moved.start) : origins.indexOf(NEW);
  const edited = { text, at: at < 0 ? undefined : at };
  if (!before || !after) return edited;

  const comparison = new Comparison(before, after, origins);
  if (!rewritten && !comparison.keepsConditions(anchor, moved))
    return { problem: 'this would put steps under other conditions. Put brackets around the arm first' };
  const changes = comparison.changedReferences(rewritten);
  if (changes.length > MOST_LISTED)
    changes.splice(MOST_LISTED, Infinity, `and ${changes.length - MOST_LISTED} more`);
  return changes.length > 0 ? { problem: changes.join('\n'), anyway: edited } : edited;
}

function firstStep(wanted: Edit, file: SourceFile): [Plan] | string {
  if (wanted.kind !== 'begin') return 'the flow has no steps yet';
  const { source, span } = readDocument(file, new Reporter());
  const lead = /(^|\n)$/.test(source.text.slice(0, span.end)) ? '' : '\n';
  return [{ splices: [insertAt(span.end, lead), insertAt(span.end, `${wanted.text}\n`, NEW)] }];
}

/** A flow with no steps yet is where building one starts. */
function firstError(diagnostics: Diagnostic[]): Diagnostic | undefined {
  return diagnostics.find(({ severity, kind }) => severity === 'error' && kind !== 'no-steps');
}
