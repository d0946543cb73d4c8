import { join } from 'node:path';
import { namesIn, readJson, writeDurably } from '../../storage/files';
import { refuseNewer } from '../../storage/format';
import { Lock } from '../../storage/lock';
import { type PlanRecord, RECORD_FORMAT } from './record';

/** Where a repository keeps the record of a development plan, and the files that its runs write for people. */
export class PlanFolder {
  private readonly record: string;

  /** `shared` is the part of `.git` that all worktrees share. */
  constructor(
    private readonly shared: string,
    private readonly name: string,
  ) {
    this.record = this.file('record.json');
  }

  static names(shared: string): string[] {
    return namesIn(join(shared, 'tenuto', 'plans'));
  }

  file(name: string): string {
    return join(this.shared, 'tenuto', 'plans', this.name, name);
  }

  async write(files: { [name: string]: string }): Promise<void> {
    for (const [name, text] of Object.entries(files)) await writeDurably(this.file(name), text);
  }

  read(): PlanRecord | undefined {
    const record = readJson<PlanRecord>(this.record);
    if (record) refuseNewer(`the record of the plan ${this.name}`, record.format, RECORD_FORMAT);
    return record;
  }

  /** `change` edits the record in place. If it throws, nothing is written. */
  update<T>(change: (record: PlanRecord) => T, first?: PlanRecord): Promise<T> {
    return Lock.during(this.file('record.lock'), async () => {
      const record = this.read() ?? first;
      if (!record) throw new Error(`the plan ${this.name} has not run in this repository`);
      const result = change(record);
      await writeDurably(this.record, JSON.stringify(record));
      return result;
    });
  }
}
