import { TenutoError } from '../../../project/errors';

/** GitHub refused a request, or could not be reached. */
export class GitHubError extends TenutoError {
  override name = 'GitHubError';

  constructor(
    message: string,
    /** Absent if no answer came. */
    readonly status?: number,
    /** When a later try may go better, in milliseconds since 1970. Absent if none can. */
    readonly retryAt?: number,
  ) {
    super(message);
  }
}

/** For `.catch`: what is not there reads as `undefined`. */
export function unlessMissing(error: unknown): undefined {
  if (error instanceof GitHubError && (error.status === 404 || error.status === 410)) return undefined;
  throw error;
}
