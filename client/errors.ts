import type { Diagnostic } from '../dsl';
import { TenutoError, UsageError } from '../project/errors';

export { TenutoError, UsageError } from '../project/errors';

/** For a client with `staysDown`. */
export class StoppedError extends TenutoError {
  override name = 'StoppedError';
}

export class CompileError extends UsageError {
  override name = 'CompileError';

  constructor(readonly diagnostics: Diagnostic[]) {
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    super(
      errors.map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`).join('\n'),
    );
  }
}
