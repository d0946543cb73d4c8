import { statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../interpreter/values';
import { writeSoon } from '../storage/backlog';
import { lastingHome } from '../storage/ephemeral';
import { namesIn, readBytes } from '../storage/files';

const DAY_MS = 86_400_000;
const FILE_NAME = /^\d{4}-\d\d-\d\d\.jsonl$/;

const chargeSchema = z.object({
  /** In milliseconds since 1970. */
  at: z.number(),
  run: z.string(),
  flow: z.string(),
  project: z.string(),
  /** Empty if that is not known. */
  model: z.string(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** Below zero where it corrects an estimate. */
  costUsd: z.number(),
  /** The part of the cost that is a guess, because the model has no known price. */
  guessedUsd: z.number().optional(),
  /** It was read from a run afterwards, so it was spent before there was a log, or on another machine. */
  isImported: z.boolean().optional(),
});

export type Charge = z.infer<typeof chargeSchema>;

/** An ephemeral run spends the same money as the user's other runs. */
export function spendingFolder(homePath: string): string {
  return join(lastingHome(homePath), 'spending');
}

/**
 * What the runs of a home have paid for models, and when. It outlasts the runs. There is a file for each day in UTC,
 * so that each reader can have days of its own. All workers append to it, a line in one write.
 */
export class SpendLog {
  readonly folder: string;
  /** What has been read of each file. A second look reads only what is new. */
  private readonly files = new Map<string, { bornAt: number; bytes: number; charges: Charge[] }>();

  constructor(homePath: string) {
    this.folder = spendingFolder(homePath);
  }

  add(charge: Charge): void {
    const name = `${new Date(charge.at).toISOString().slice(0, 10)}.jsonl`;
    // A power cut can leave half a line, which must not take the next one with it.
    writeSoon(join(this.folder, name), `\n${JSON.stringify(charge)}\n`, 'append');
  }

  /** From the first time, and before the second. */
  between(from = -Infinity, to = Infinity): Charge[] {
    const overlaps = (start: number): boolean => start < to && start + DAY_MS > from;
    return namesIn(this.folder)
      .filter((name) => FILE_NAME.test(name) && overlaps(Date.parse(name.slice(0, 10))))
      .flatMap((name) => this.read(name).filter(({ at }) => at >= from && at < to));
  }

  private read(name: string): Charge[] {
    const path = join(this.folder, name);
    const { birthtimeMs: bornAt = 0, size = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
    let file = this.files.get(name);
    // A person may have deleted or emptied it since.
    if (file?.bornAt !== bornAt || size < file.bytes)
      this.files.set(name, (file = { bornAt, bytes: 0, charges: [] }));
    const added = readBytes(path, file.bytes, Infinity);
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1);
    file.bytes += whole.length;
    for (const line of whole.toString().split('\n')) {
      const charge = line && chargeSchema.safeParse(parseJson(line)).data;
      if (charge) file.charges.push(charge);
    }
    return file.charges;
  }
}
