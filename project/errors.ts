import { type Diagnostic, listErrors } from '../dsl/diagnostics/diagnostic';

/** A problem that the person can fix. Its message is complete, and is shown without a stack. */
export class TenutoError extends Error {
  override name = 'TenutoError';
}

/** The request itself was wrong, so nothing was started. */
export class UsageError extends TenutoError {
  override name = 'UsageError';
}

export class CompileError extends UsageError {
  override name = 'CompileError';

  constructor(readonly diagnostics: Diagnostic[]) {
    super(listErrors(diagnostics));
  }
}

/** For a client with `staysDown`. */
export class StoppedError extends TenutoError {
  override name = 'StoppedError';
}
