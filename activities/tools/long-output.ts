import { copyFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDiskFull } from '../../storage/disk-space';
import type { ToolContext } from './tool';

const LIMIT_BYTES = 30_000;
/** The end of a command's output is where its failures are. */
const HEAD_BYTES = 10_000;
const TAIL_BYTES = LIMIT_BYTES - HEAD_BYTES;

/** A file of the call's spool. If it is long, its two ends, and where the agent can read all of it. */
export function abridgedFile(name: string, context: ToolContext): string {
  const { spool } = context;
  const size = statSync(spool.file(name), { throwIfNoEntry: false })?.size ?? 0;
  if (size <= LIMIT_BYTES) return spool.tail(name, LIMIT_BYTES);
  const gap = gapNote(size, context, (path) => copyFileSync(spool.file(name), path));
  return [spool.read(name, 0, HEAD_BYTES).toString(), gap, spool.tail(name, TAIL_BYTES)].join('\n');
}

export function abridged(text: string, context: ToolContext): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= LIMIT_BYTES) return text;
  const gap = gapNote(bytes.length, context, (path) => writeFileSync(path, bytes));
  return [bytes.subarray(0, HEAD_BYTES).toString(), gap, bytes.subarray(-TAIL_BYTES).toString()].join('\n');
}

/** The call has had its effect, so its result must not be lost over a copy. */
function gapNote(size: number, { spool, sandbox }: ToolContext, save: (path: string) => void): string {
  const copy = join(sandbox.policy.site.scratch.provided, `${spool.name.split('/').slice(1).join('-')}.txt`);
  const leftOut = `${size - LIMIT_BYTES} bytes are left out here`;
  try {
    save(copy);
    return `[${leftOut}. Read or grep all of it in ${copy}]`;
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    rmSync(copy, { force: true });
    return `[${leftOut}. The disk has no room for a file that holds all of it]`;
  }
}
