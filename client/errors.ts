import { TenutoError } from '../project/errors';

export { CompileError, TenutoError, UsageError } from '../project/errors';

/** For a client with `staysDown`. */
export class StoppedError extends TenutoError {
  override name = 'StoppedError';
}
