import { MAX_ERRORS } from '../limits';
import { append } from '../lists';
import { lineOf, type Source, type Span, textOf } from '../source/source';
import type { Diagnostic, Wording } from './diagnostic';
import { excerptOf } from './excerpt';
import { type Problem, wordingOf } from './problems';
import { code } from './wording';

/** More warnings of one kind than this, in one file, are summed up as one. */
const MANY = 3;
const LISTED = 5;

export interface Finding {
  span: Span;
  problem: Problem;
  wording: Wording;
}

class GaveUp extends Error {}

/** Collects the problems of one compilation. */
export class Reporter {
  /** By file, then by place and kind: an action that is used twice has its problems only once. */
  private readonly findings = new Map<Source, Map<string, Finding>>();
  private errors = 0;

  get hasErrors(): boolean {
    return this.errors > 0;
  }

  report(span: Span, ...problem: Problem): void {
    this.record(span, problem);
    if (this.errors >= MAX_ERRORS) this.giveUp(span, 'too-many-errors');
  }

  /** Reports a problem after which there is no point in going on, and ends the `attempt`. */
  giveUp(span: Span, ...problem: Problem): never {
    this.record(span, problem);
    throw new GaveUp();
  }

  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof GaveUp) return undefined;
      throw error;
    }
  }

  diagnostics(): Diagnostic[] {
    return [...this.findings.values()].flatMap((inFile) => {
      const inOrder = [...inFile.values()].sort((a, b) => a.span.start - b.span.start);
      return sumUp(inOrder).map(toDiagnostic);
    });
  }

  /** With none summed up. */
  everyFinding(): Finding[] {
    return [...this.findings.values()].flatMap((inFile) => [...inFile.values()]);
  }

  private record(span: Span, problem: Problem): void {
    const inFile = this.findings.get(span.source) ?? new Map<string, Finding>();
    this.findings.set(span.source, inFile);
    const key = `${span.start} ${problem[0]}`;
    if (inFile.has(key)) return;
    const wording = wordingOf(problem);
    inFile.set(key, { span, problem, wording });
    if (wording.severity === 'error') this.errors++;
  }
}

function sumUp(findings: Finding[]): Finding[] {
  const warnings = new Map<string, Finding[]>();
  for (const finding of findings) {
    if (finding.wording.severity === 'warning') append(warnings, finding.problem[0], finding);
  }
  return findings.flatMap((finding) => {
    const alike = warnings.get(finding.problem[0]) ?? [];
    if (alike.length <= MANY) return finding;
    return finding === alike[0] ? withOthers(finding, alike.slice(1)) : [];
  });
}

function withOthers(first: Finding, others: Finding[]): Finding {
  const listed = others.slice(0, LISTED).map(({ span }) => `  line ${lineOf(span)}: ${code(textOf(span))}`);
  const unlisted = others.length > LISTED ? [`  and ${others.length - LISTED} more`] : [];
  const heading = `The same goes for ${others.length} more:`;
  const notes = [...(first.wording.notes ?? []), heading, ...listed, ...unlisted];
  return { ...first, wording: { ...first.wording, notes } };
}

function toDiagnostic({ span, problem: [kind], wording }: Finding): Diagnostic {
  const position = span.source.positionOf(span.start);
  return { kind, file: span.source.file, ...position, ...wording, excerpt: excerptOf(span) };
}
