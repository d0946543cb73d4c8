import { StorageError } from './errors';

/** Raise one only with a migration, and a sample of the old format in `test/formats/`. */
export const FORMATS = { home: 1, blob: 1, history: 2 };

export function refuseNewer(what: string, format: number, known: number): void {
  if (format <= known) return;
  throw new StorageError(
    `${what} has format ${format}, from a newer Tenuto. This one reads up to format ${known}: upgrade it`,
  );
}
