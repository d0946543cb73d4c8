import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../storage/package';

/** The language, explained for a model. */
export function syntaxGuide(): string {
  return readFileSync(join(PACKAGE_ROOT, 'library', 'syntax.md'), 'utf8');
}
