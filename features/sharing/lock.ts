import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../project/errors';
import { readTextFile } from '../../project/text-files';
import { refuseNewer } from '../../storage/format';

/** Raise it only with a migration, and a sample of the old format in `test/formats/`. */
const LOCK_FORMAT = 1;

const lockSchema = z.object({
  format: z.literal(LOCK_FORMAT),
  flows: z.record(z.string(), z.object({ url: z.string(), sha256: z.string() })),
});

type Lock = z.infer<typeof lockSchema>;

export type Origin = Lock['flows'][string];

/** `flows.lock`: where each pulled file of a folder came from. It is meant to be committed. */
export class LockFile {
  private readonly path: string;

  constructor(folder: string) {
    this.path = join(folder, 'flows.lock');
  }

  read(): Lock['flows'] {
    if (!existsSync(this.path)) return {};
    try {
      const lock: unknown = JSON.parse(readTextFile(this.path, this.path).trim());
      refuseNewer(this.path, z.object({ format: z.int() }).parse(lock).format, LOCK_FORMAT);
      return lockSchema.parse(lock).flows;
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
      throw new UsageError(`${this.path} is damaged, as by a merge conflict. Repair or delete it`);
    }
  }

  record(file: string, origin: Origin): void {
    const entries = Object.entries({ ...this.read(), [file]: origin });
    const flows = Object.fromEntries(entries.sort(([left], [right]) => (left < right ? -1 : 1)));
    writeFileSync(this.path, `${JSON.stringify({ format: LOCK_FORMAT, flows } satisfies Lock, null, 2)}\n`);
  }
}
