import { readFileSync, statSync } from 'node:fs';
import { inMegabytes, MAX_FILE_BYTES } from '../dsl/limits';
import { UsageError } from './errors';

const REASONS = new Map([
  ['ENOENT', 'does not exist'],
  ['ENOTDIR', 'does not exist'],
  ['EACCES', 'cannot be read: permission denied'],
  ['ERR_ENCODING_INVALID_ENCODED_DATA', 'is not UTF-8 text; save it as UTF-8'],
]);

/** Texts that stand in for files, by their absolute paths. `null` stands for a file that is gone. */
export type UnsavedFiles = Map<string, string | null>;

/** As `readTextFile`, but a text that is not yet saved comes first. */
export function readLatest(path: string, shown: string, unsaved?: UnsavedFiles): string {
  const text = unsaved?.get(path);
  if (text === null) throw new UsageError(`${shown} does not exist`);
  return text ?? readTextFile(path, shown);
}

/** The text of a flow or of a file that it uses. `path` may be a descriptor; `shown` names it in messages. */
export function readTextFile(path: string | number, shown: string): string {
  try {
    const stats = typeof path === 'string' ? statSync(path) : undefined;
    if (stats?.isDirectory()) throw new UsageError(`${shown} is a folder, not a file`);
    if (stats && stats.size > MAX_FILE_BYTES) {
      throw new UsageError(
        `${shown} is over the limit of ${inMegabytes(MAX_FILE_BYTES)}; keep data in files that steps read`,
      );
    }
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw new UsageError(`${shown} ${REASONS.get(code) ?? `cannot be read: ${message}`}`);
  }
}
