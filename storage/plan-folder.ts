import { join } from 'node:path';
import { namesIn, readJson, writeDurably } from './files';
import { FORMATS, refuseNewer } from './format';
import { Lock } from './lock';

/** Where a repository keeps the record of a development plan, and the files that its runs write for people. */
export class PlanFolder<Record extends { format: number }> {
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

  read(): Record | undefined {
    const record = readJson<Record>(this.record);
    if (record) refuseNewer(`the record of the plan ${this.name}`, record.format, FORMATS.planRecord);
    return record;
  }

  /** `change` edits the record in place. If it throws, nothing is written. */
  update<T>(change: (record: Record) => T, first?: Record): Promise<T> {
    return Lock.during(this.file('record.lock'), async () => {
      const record = this.read() ?? first;
      if (!record) throw new Error(`the plan ${this.name} has not run in this repository`);
      const result = change(record);
      await writeDurably(this.record, JSON.stringify(record));
      return result;
    });
  }
}
