import { type Diagnostic, fullMessage, type Severity } from '../../dsl';
import type { Finding } from '../../dsl/diagnostics/reporter';
import { lineOf, type Span, trimmed } from '../../dsl/source/source';
import { NAME } from '../../dsl/syntax/names';
import { misspeltModels } from '../../project/check';
import { CompileError, TenutoError } from '../../project/errors';
import { loadTest } from '../flow-tests/load';
import { KeyProblems } from '../flow-tests/problem';
import type { Place } from './buffers';
import { type Fix, fixesFor, fixesForKey, fixesForModel } from './fixes';
import { keyAt } from './front-matter';
import type { Inspection } from './inspection';

/** A problem at a place in the inspected file. */
export interface Marker {
  span: Span;
  kind: string;
  severity: Severity;
  message: string;
  /** Where it really is, if that is in another file. */
  cause?: Place;
  fixes?: () => Fix[];
}

const HEAD = new RegExp(`[$@]?${NAME}`, 'uy');

/** What `tenuto check` reports. For a flow test, also what `tenuto test` refuses before it runs. */
export function markersOf(inspection: Inspection): Marker[] {
  const own = inspection.findings.flatMap((finding) => markerOf(finding, inspection));
  if (!inspection.isTest) return [...own, ...modelMarkers(inspection)];
  // Loading the test would only repeat an error in its front matter.
  return inspection.error ? own : [...own, ...testProblemsOf(inspection)];
}

function markerOf(finding: Finding, inspection: Inspection): Marker[] {
  const {
    span,
    problem: [kind],
    wording,
  } = finding;
  const marker = { kind, severity: wording.severity, message: fullMessage(wording) };
  if (inspection.owns(span)) return [{ ...marker, span, fixes: () => fixesFor(finding, inspection) }];
  // A called flow's warnings are shown when it is open. Its errors stop this flow too.
  if (wording.severity === 'warning') return [];
  const message = `${span.source.file}:${lineOf(span)}: ${marker.message}`;
  return [
    {
      ...marker,
      message,
      span: useOf(span.source.file, inspection),
      cause: inspection.surroundings.placeOf(span),
    },
  ];
}

/** The call that leads to this file, or else the start of the flow. */
function useOf(file: string, inspection: Inspection): Span {
  const { records, record, source, document } = inspection;
  const chain = records.find(({ flow }) => flow.document.source.file === file)?.flow.callChain;
  for (const [item, node] of record?.nodes ?? []) {
    const leadsThere = node.kind === 'call' && node.flow.file === chain?.[1]?.source.file;
    if (leadsThere && item.kind === 'step' && inspection.owns(item.span)) return item.span;
  }
  return document?.tokens[0]?.span ?? source.span(0, source.endOfLine(0));
}

function modelMarkers(inspection: Inspection): Marker[] {
  const { compiled, surroundings, source } = inspection;
  const markerFor = ({ kind, severity, file, message, ...position }: Diagnostic): Marker => {
    if (file !== source.file) return { kind, severity, message, span: useOf(file, inspection) };
    const start = (HEAD.lastIndex = source.offsetOf(position));
    const span = source.span(start, start + (HEAD.exec(source.text)?.[0].length ?? 1));
    const words = message.replace(`${file}:${position.line}: `, '');
    return { kind, severity, message: words, span, fixes: () => fixesForModel(start, inspection) };
  };
  return compiled ? misspeltModels(compiled, surroundings.workspace).map(markerFor) : [];
}

export function testProblemsOf(test: Inspection): Marker[] {
  const { words, source, subject, surroundings } = test;
  if (!test.isTest) return [];
  const top = trimmed(source.span(0, source.endOfLine(0)));
  const marker = { kind: 'flow-test', severity: 'error' } as const;
  try {
    loadTest(test.file.file, surroundings.lookup);
    return [];
  } catch (error) {
    if (!(error instanceof TenutoError)) throw error;
    if (error instanceof KeyProblems) {
      return error.problems.map(({ path, message }) => {
        const key = keyAt(words, path);
        return {
          ...marker,
          message,
          span: key?.span ?? top,
          fixes: () => (key ? fixesForKey(key, test) : []),
        };
      });
    }
    const first = error instanceof CompileError ? subject?.flow?.error : undefined;
    const cause = first && surroundings.placeOf(first.span);
    return [{ ...marker, message: error.message, span: subject?.word.span ?? top, cause }];
  }
}
