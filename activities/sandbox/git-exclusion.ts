import { appendFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readText } from '../../storage/files';
import { entryAt, isWithin, realPath } from './paths';
import { standsInAsFile } from './placeholders';
import type { Site } from './policy';

/** Lines in git's `info/exclude`, so that a `git add -A` outside the sandbox takes no placeholder. */
export interface Exclusion {
  file: string;
  text: string;
}

export function exclusionOf(placeholders: string[], site: Site, job: string): Exclusion | undefined {
  if (!site.repository) return undefined;
  const { root, folders } = site.repository;
  const patterns = placeholders
    .filter((path) => isWithin(path, root) && !folders.some((folder) => isWithin(path, folder)))
    .filter((path) => standsInAsFile(path, site))
    .map((path) => `/${relative(root, path)}\n`);
  if (patterns.length === 0) return undefined;
  const text = `\n# Tenuto's placeholders, until its job ${job} ends\n${patterns.join('')}`;
  return { file: join(folders.at(-1) ?? root, 'info', 'exclude'), text };
}

export function addExclusion({ file, text }: Exclusion): void {
  if (isPlainFile(file)) appendFileSync(file, text);
}

export function removeExclusion({ file, text }: Exclusion): void {
  const whole = isPlainFile(file) ? readText(file) : undefined;
  if (whole?.includes(text)) writeFileSync(file, whole.replaceAll(text, ''));
}

/** An agent could have put a link there. */
function isPlainFile(path: string): boolean {
  return realPath(path) === path && entryAt(path)?.isFile() === true;
}
