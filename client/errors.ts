import type { Diagnostic } from '../dsl';
import { UsageError } from '../project/errors';

export { TenutoError, UsageError } from '../project/errors';

export class CompileError extends UsageError {
  override name = 'CompileError';

  constructor(readonly diagnostics: Diagnostic[]) {
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    super(
      errors.map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`).join('\n'),
    );
  }
}
