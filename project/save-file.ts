import { chmodSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ifPresent } from '../storage/files';

/** Writes a file of the project, whole or not at all. It keeps its mode, and a link to it stays a link. */
export function saveFile(path: string, text: string): void {
  const target = ifPresent(() => realpathSync(path)) ?? path;
  const draft = `${target}.tenuto-draft`;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(draft, text, { flush: true });
  const earlier = statSync(target, { throwIfNoEntry: false });
  if (earlier) chmodSync(draft, earlier.mode);
  renameSync(draft, target);
}
