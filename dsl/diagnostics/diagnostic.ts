export type Severity = 'error' | 'warning';

/** A problem in words. */
export interface Wording {
  severity: Severity;
  /** What is wrong. */
  message: string;
  /** How to fix it, in one line. */
  hint?: string;
  /** Lines that follow the excerpt, such as examples. */
  notes?: string[];
}

export interface Diagnostic extends Wording {
  kind: string;
  file: string;
  line: number;
  column: number;
  /** The source line in three parts, cut short if it is long. Absent when the file could not be read. */
  excerpt?: Excerpt;
}

export interface Excerpt {
  before: string;
  marked: string;
  after: string;
}

/** The message with its fix, for readers that have no room for an excerpt. */
export function fullMessage({ message, hint, notes = [] }: Wording): string {
  return [hint ? `${message}; ${hint}` : message, ...notes].join('\n');
}

export function isError({ severity }: Pick<Wording, 'severity'>): boolean {
  return severity === 'error';
}

/** Each error after its place, as in `review.flow:7:22: …`. */
export function listErrors(diagnostics: Diagnostic[]): string {
  return diagnostics
    .filter(isError)
    .map((error) => `${error.file}:${error.line}:${error.column}: ${fullMessage(error)}`)
    .join('\n');
}
