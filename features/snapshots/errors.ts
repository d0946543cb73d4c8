import { printableLine } from '../../display/printable';
import { TenutoError } from '../../project/errors';

const MOST_NAMES = 20;

/** Changes could not be taken back, so nothing was changed. */
export class ConflictError extends TenutoError {
  override name = 'ConflictError';

  constructor(
    readonly why: string,
    /** From the root of the repository. */
    readonly files: string[],
    advice = '',
  ) {
    super(`nothing was changed, because ${why}:\n${listed(files)}${advice && `\n${advice}`}`);
  }
}

/** The snapshots that an answer needs were never taken, or are not on this machine. */
export class NoSnapshots extends TenutoError {}

export function listed(files: string[]): string {
  const more = files.length > MOST_NAMES ? [`and ${files.length - MOST_NAMES} more`] : [];
  return [...files.slice(0, MOST_NAMES), ...more].map((file) => `  ${printableLine(file)}`).join('\n');
}
