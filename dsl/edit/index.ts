import { type Analysis, analyze, type Compilation, compile } from '../compile';
import { type Diagnostic, fullMessage } from '../diagnostics/diagnostic';
import { Reporter } from '../diagnostics/reporter';
import type { CompilerHost } from '../host';
import { readDocument } from '../source/document';
import { type SourceFile, textOf } from '../source/source';
import { keepsConditions } from './conditions';
import { change, type Fields, fieldsOf } from './fields';
import { type Site, sitesOf } from './sites';
import { insertAt, insertion, removal, type Side, type Splice, spliced } from './splices';

export type { Fields, Side };

/** A change to a flow's graph. Nodes are named by their ids in the compiled flow. */
export type Edit =
  /** The first step of a flow that has none. */
  | { kind: 'begin'; text: string }
  | { kind: 'insert'; text: string; side: Side; of: string }
  | { kind: 'move'; node: string; side: Side; of: string }
  | { kind: 'remove'; node: string }
  | { kind: 'change'; node: string; fields: Fields }
  /** When `node` fails, the flow goes back to `to`. */
  | { kind: 'loop'; node: string; to: string };

/** A node as it is written. The offsets are in the text with LF and no BOM. */
export interface Written {
  start: number;
  end: number;
  fields: Fields;
}

/** `at` is where the step that was added now starts. */
export type Edited = { text: string; at?: number } | { problem: string };

/** Compiles a flow, and says where each node is written. */
export function survey(
  file: SourceFile,
  host: CompilerHost = {},
): Compilation & { written: Record<string, Written> } {
  const { analysis, diagnostics } = analyze(file, host);
  const written = [...(analysis ? sitesOf(analysis) : [])].map(
    ([id, site]) => [id, { start: site.start, end: site.end, fields: fieldsOf(site) }] as const,
  );
  return { compiled: analysis?.compiled, diagnostics, written: Object.fromEntries(written) };
}

/** Changes only the text that it must. An edit that would leave an error is refused. */
export function edit(file: SourceFile, wanted: Edit, host: CompilerHost = {}): Edited {
  const { analysis, diagnostics } = analyze(file, host);
  if (firstError(diagnostics)) return { problem: 'the text has an error. Fix that first' };
  const { source, span } = analysis?.document ?? readDocument(file, new Reporter());
  let splices: Splice[] | string = 'the flow has no steps yet';
  if (analysis) splices = splicesFor(wanted, analysis);
  else if (wanted.kind === 'begin')
    splices = [
      insertAt(span.end, `${/(^|\n)$/.test(source.text.slice(0, span.end)) ? '' : '\n'}${wanted.text}\n`),
    ];
  if (typeof splices === 'string') return { problem: splices };

  const text = spliced(source.text, splices);
  const { compiled, diagnostics: found } = compile({ ...file, text }, host);
  const error = firstError(found);
  if (error) return { problem: fullMessage(error) };
  const gone = wanted.kind === 'remove' || wanted.kind === 'move' ? wanted.node : undefined;
  if (
    analysis &&
    compiled &&
    wanted.kind !== 'change' &&
    !keepsConditions(analysis.compiled.body, compiled.body, gone)
  )
    return {
      problem: 'this would put other steps under other conditions. Put brackets around the arm first',
    };
  return { text, at: 'text' in wanted ? placeOf(wanted.text, splices) : undefined };
}

function splicesFor(wanted: Edit, analysis: Analysis): Splice[] | string {
  if (wanted.kind === 'begin') return 'the flow has steps already';
  const sites = sitesOf(analysis);
  const site = sites.get(wanted.kind === 'insert' ? wanted.of : wanted.node);
  const other = 'of' in wanted ? sites.get(wanted.of) : 'to' in wanted ? sites.get(wanted.to) : site;
  if (!site || !other) return 'that step is written in a definition. Edit its text';
  const { tokens } = analysis.document;
  switch (wanted.kind) {
    case 'insert':
      return insertion(site, wanted.side, wanted.text);
    case 'remove':
      return removal(site, tokens);
    case 'change':
      return change(site, wanted.fields);
    case 'loop':
      return loop(site, other);
    case 'move':
      return isThere(site, wanted.side, other)
        ? []
        : [...insertion(other, wanted.side, textOf(site)), ...removal(site, tokens)];
  }
}

function isThere(site: Site, side: Side, other: Site): boolean {
  if (other.start >= site.start && other.end <= site.end) return true;
  if (site.siblings !== other.siblings || site.isBranch !== (side === 'beside')) return false;
  const distance = site.siblings.indexOf(site) - site.siblings.indexOf(other);
  return site.isBranch || distance === (side === 'after' ? 1 : -1);
}

function loop(from: Site, to: Site): Splice[] {
  const jump = (label: string): Splice => insertAt(from.end, ` (if failed)~> ${label}`);
  if ('isJumpedTo' in to.item && to.item.isJumpedTo) return [jump(to.item.name)];
  let label = '@again';
  for (let count = 2; from.source.text.includes(label); count++) label = `@again-${count}`;
  return [...insertion(to, 'before', `${label}(max=3)`), jump(label)];
}

function placeOf(step: string, splices: Splice[]): number {
  let added = 0;
  for (const { start, text } of splices) {
    if (text.includes(step)) return start + added + text.indexOf(step);
    added += text.length;
  }
  return 0;
}

/** A flow with no steps yet is where building one starts. */
function firstError(diagnostics: Diagnostic[]): Diagnostic | undefined {
  return diagnostics.find(({ severity, kind }) => severity === 'error' && kind !== 'no-steps');
}
