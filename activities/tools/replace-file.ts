import { closeSync, fchmodSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cut } from '../../protocol/text';
import { digest } from '../../storage/digest';
import { readText, writeDurably } from '../../storage/files';
import { Lock } from '../../storage/lock';
import type { ToolOutput } from '../models/conversation';
import { makeFolder, permitted, pinned } from '../sandbox/files';
import { entryAt } from '../sandbox/paths';
import type { ToolContext } from './tool';

const SHOWN_CHARS = 30_000;

export interface Replacement {
  content: Buffer;
  /** What the agent is told. */
  report: string;
  /** What a person is shown. */
  change: { removed?: string; added: string };
}

/**
 * Gives a file new content, exactly once however often the call is attempted. The content goes into a draft,
 * the spool notes that, and the draft is renamed. So a note without a draft means that it is done, whatever
 * other steps have made of the file since.
 */
export function replaceFile(
  given: string,
  { activity, sandbox, spool }: ToolContext,
  compose: (path: string) => Replacement,
): Promise<ToolOutput> {
  const path = permitted(sandbox.policy, given, 'write');
  const draft = join(dirname(path), `.tenuto-${digest(spool.name, 12)}.tmp`);
  const note = spool.file('drafted');
  // Steps that change one file do so one at a time. Files share 256 locks, so that locks do not pile up.
  return Lock.during(join(activity.home.path, 'locks', digest(path, 2)), async () => {
    spool.begin();
    const earlier = readText(note);
    if (earlier !== undefined && !entryAt(draft)) return { content: earlier };
    rmSync(note, { force: true });
    const discardDraft = (): void => entryAt(draft) && pinned(draft, (name) => rmSync(name));
    discardDraft();

    const before = entryAt(path);
    if (before && !before.isFile()) throw new Error(`${given} is not a regular file.`);
    const { content, report, change } = compose(path);
    makeFolder(dirname(path));
    try {
      pinned(draft, (name) => writeNew(name, content, before?.mode));
      await writeDurably(note, report);
      pinned(draft, (from) => pinned(path, (to) => renameSync(from, to)));
    } catch (error) {
      rmSync(note, { force: true });
      discardDraft();
      throw error;
    }
    spool.change(diffOf(activity.mask(change)));
    return { content: report };
  });
}

function diffOf({ removed = '', added }: Replacement['change']): string {
  const signed = (sign: string, text: string): string[] =>
    text === ''
      ? []
      : cut(text, SHOWN_CHARS)
          .replace(/\r?\n$/, '')
          .split(/\r?\n/)
          .map((line) => sign + line);
  return [...signed('-', removed), ...signed('+', added)].join('\n');
}

function writeNew(path: string, content: Buffer, mode: number | undefined): void {
  const fd = openSync(path, 'wx');
  try {
    if (mode !== undefined) fchmodSync(fd, mode & 0o777);
    writeFileSync(fd, content);
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
