import { statLines } from '../../display/diff-stat';
import { printable } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { checkpointOf } from '../../features/snapshots/checkpoint';
import { snapshotsOff } from '../../features/snapshots/run-notes';
import { type Run, type Tenuto, TenutoError } from '../../index';
import { commandLine } from '../terminal/words';
import { patchLines } from './patch';

const MOST_FILES = 20;
const MOST_LINES = 60;
const MOST_COLUMNS = 300;
const MOST_BYTES = 64 * 1024;

/** What a person who follows a run is told of its files: its diff at each checkpoint, and that snapshots are off. */
export class FileNews {
  private readonly told = new Set<string>();
  /** By worktree. */
  private readonly lastDiffs = new Map<string | undefined, string>();

  constructor(
    private readonly tenuto: Tenuto,
    private readonly colors: Colors,
  ) {}

  /** Only what is new since the last call. */
  async lines(run: Run): Promise<string[]> {
    const lines = snapshotsOff(this.tenuto.workspace.homePath, run)
      .filter((notice) => this.isNew(notice))
      .map((notice) => this.colors.yellow(printable(notice)));
    const asked = new Map<string | undefined, string>();
    for (const question of run.questions.filter(({ id }) => this.isNew(id))) {
      const checkpoint = checkpointOf(run, question);
      if (checkpoint) asked.set(checkpoint.branch, question.id);
    }
    for (const [branch, question] of asked) {
      const diff = await this.diffLines(run.id, question);
      if (diff.join('\n') !== this.lastDiffs.get(branch)) lines.push(...diff);
      this.lastDiffs.set(branch, diff.join('\n'));
    }
    return lines;
  }

  private async diffLines(run: string, question: string): Promise<string[]> {
    const { colors } = this;
    try {
      const { files, patch, notes } = await this.tenuto.diff(run, {
        question,
        patch: 'readable',
        maxBytes: MOST_BYTES,
      });
      const remarks = notes.map((note) => colors.yellow(printable(note)));
      if (files.length === 0) return remarks;
      const all = patchLines(patch, colors, MOST_COLUMNS);
      const more =
        all.length > MOST_LINES ? [colors.dim(`… ${commandLine('diff', run)} shows all of it`)] : [];
      return [...all.slice(0, MOST_LINES), ...more, '', ...statLines(files, colors, MOST_FILES), ...remarks];
    } catch (error) {
      if (!(error instanceof TenutoError)) throw error;
      return [colors.dim(printable(`There is no diff to show, because ${error.message}`))];
    }
  }

  private isNew(key: string): boolean {
    return !this.told.has(key) && this.told.add(key).has(key);
  }
}
