import { copyFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ToolContext } from './tool';

const LIMIT_BYTES = 30_000;
/** The end of a command's output is where its failures are. */
const HEAD_BYTES = 10_000;

/** A file of the call's spool. If it is long, its two ends, and where the agent can read all of it. */
export function abridgedFile(name: string, { spool, sandbox }: ToolContext): string {
  const size = statSync(spool.file(name), { throwIfNoEntry: false })?.size ?? 0;
  if (size <= LIMIT_BYTES) return spool.tail(name, LIMIT_BYTES);
  const copy = join(sandbox.policy.site.scratch.provided, `${spool.name.split('/').slice(1).join('-')}.txt`);
  copyFileSync(spool.file(name), copy);
  return [
    spool.read(name, 0, HEAD_BYTES).toString(),
    `[${size - LIMIT_BYTES} bytes are left out here. Read or grep all of it in ${copy}]`,
    spool.tail(name, LIMIT_BYTES - HEAD_BYTES),
  ].join('\n');
}

export function abridged(text: string, context: ToolContext): string {
  if (Buffer.byteLength(text) <= LIMIT_BYTES) return text;
  writeFileSync(context.spool.file('output'), text);
  return abridgedFile('output', context);
}
